"""Recognises files that exist to hold secrets, and decides how much of them may be shown."""

import re
from pathlib import PurePosixPath

from fourfold.text.secrets import MASK, mask

#: Settings files in which any value may be a secret, whatever its name.
_SETTINGS = re.compile(
    r"(?:^|/)(?:\.env(?:[._-][^/]*)?|[^/]*\.env|\.envrc|\.flaskenv|\.dev\.vars|[^/]*\.tfvars"
    r"|\.npmrc|\.yarnrc(?:\.yml)?|\.pypirc|\.my\.cnf|\.s3cfg|\.boto|\.?pg_service\.conf"
    r"|\.aws/config)$",
    re.I,
)
#: Files that hold only secrets, or in which secrets cannot be told from the rest.
_CREDENTIALS = re.compile(
    r"(?:^|/)(?:[._]netrc|\.pgpass|pgpass\.conf|\.?htpasswd|\.git-credentials|\.vault-token"
    r"|\.dockercfg|\.dockerconfigjson|\.docker/config\.json|auth\.json|\.kube/config|kubeconfig"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)?|shadow"
    r"|[^/]*\.(?:key|ppk|p8|p12|pfx|jks|keytab|kubeconfig|secret|token|tfvars\.json"
    r"|tfstate(?:\.backup)?)"
    r"|\.?(?:[^/]*[._-])?(?:secrets?|credentials?|passwords?)(?:\.txt)?)$"
    r"|(?:^|/)\.?secrets/[^/.]+(?:\.txt)?$",
    re.I,
)
#: Files of names and values whose own name says that they hold secrets.
_NAMED_FOR_SECRETS = re.compile(
    r"(?:^|[/._-])(?:secrets?|credentials?)(?:[./][^/]*)?\.(?:ya?ml|json|toml|ini|properties|conf)$",
    re.I,
)
_LINE = re.compile(
    r"(?P<name>[ \t#;-]*+(?:export )?[\"']?[\w@/.-]{1,200}+(?::\w+(?==))?[\"']?[ \t]*+[=:][ \t]*+)"
    r"(?P<value>.*)"
)
_NO_VALUE = re.compile(r"[\s\[\]{},|>-]*|\s*\[[\w .-]+\]\s*")
#: The last line of a Base64 value, which looks like `name=`. No setting has so long a name without
#: a separator.
_ENCODED = re.compile(r"\s*[A-Za-z\d+/]{12,}=+[\"']?\s*")


def holds_only_secrets(path: str) -> bool:
    """Return whether any value in a file may be a secret, whatever its name."""
    return any(kind.search(path) for kind in (_CREDENTIALS, _SETTINGS, _NAMED_FOR_SECRETS))


def masked_file_text(path: str, text: str) -> str | None:
    """Return a file's text with its secrets masked, or None if none of it may be shown."""
    is_script = text.startswith("#!") and not PurePosixPath(path).suffix
    if _CREDENTIALS.search(path) and not is_script:
        return None
    text = mask(text)
    # A Kubernetes manifest says which of its values are secrets, and `mask` has handled those.
    is_manifest = re.search(r"^\W*apiVersion\W", text, re.M)
    if _SETTINGS.search(path) or (_NAMED_FOR_SECRETS.search(path) and not is_manifest):
        return "\n".join(map(_mask_line, text.split("\n")))
    return text


def _mask_line(line: str) -> str:
    if _ENCODED.fullmatch(line):
        return MASK
    if setting := _LINE.fullmatch(line):
        return line if _NO_VALUE.fullmatch(setting["value"]) else setting["name"] + MASK
    return line if _NO_VALUE.fullmatch(line) or line.lstrip().startswith("# ") else MASK
