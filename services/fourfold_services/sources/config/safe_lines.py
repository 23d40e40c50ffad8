"""Rewrites a line of settings or a command without the values that may be secret."""

import re

from fourfold_services.sources.config import safe_values
from fourfold_services.sources.config.safe_values import RANDOM
from fourfold_services.sources.config.settings import Setting

HIDDEN = "…"
#: What follows is not looked at, and not kept.
MAX_LINE = 400

STRING = re.compile(r"\"(?:[^\"\\]|\\.)*+(?:\"|$)|(?<!\w)'(?:[^'\\]|\\.)*+'|`[^`]*+`")
URL = re.compile(r"\b\w++://\S+")
_REFERENCE = r"\$?\{\{.*?\}\}|\{%.*?%\}|\$\{[\w.]+\}|\$\(\w+\)|\$[A-Z_]+\b|\b(?:var|local)\.\w+"
_TOKEN = re.compile(
    rf"(?P<reference>{_REFERENCE})|(?P<key>(?<![\w.-])[\w.-]++(?:=(?!=)|[\"']?(?: = |: )))"
    rf"|(?P<string>{STRING.pattern})|</\w[\w:.-]*>"
    r"|(?P<word>(?:[^\s\"'\[\](){},;<>|&\\]|[<>]=?(?=\d))++)"
)
_FLAG = re.compile(r"--[a-z][a-z-]*|-[a-zA-Z]\d?|-[Wf][a-z]+(?:-[a-z]+)+|[-+=:!?/*>.]{1,3}")
_COMPILER_FLAG = re.compile(r"-(?:[Wfm][a-z-]+|std)")
#: The name of a variable, a function or a file: words that are joined by underscores or dots.
_NAME = re.compile(r"[./]*[A-Za-z]+(?:[._/]+[A-Za-z]+)+:?")
_COMMAND_START = re.compile(
    r"(?:^|&&|\|\|?|;|\b(?:RUN|sudo|then|do|if|import|from|def|class"
    r"|apt(?:-get)?|apk|dnf|brew|git|docker|helm|kubectl|terraform|make|cargo|go|npm|npx|yarn|pnpm|pip3?"
    r"|uv|bundle|exec|mvn|gradlew?|dotnet|composer))\s*$"
)
#: The words after one of these name packages, images or files.
_INSTALLS = re.compile(r"install|apk|FROM|COPY|WORKDIR|USER")
_RUNS = re.compile(r"run|scripts?|commands?|cmd|entrypoint")
_ASSIGNED = re.compile(r"(?<![\w?&/.-])(?P<key>[\w.-]++)=(?P<value>\"[^\"]*\"|'[^']*'|[^\s=`]++)")


def setting_line(setting: Setting) -> str:
    """Return a line of settings, with `HIDDEN` for each value that is not known to be safe."""
    value, keys = setting.value[:MAX_LINE], setting.keys
    own = keys[-1] if keys else ""
    if setting.is_secret:
        plain = re.sub(r"</[\w:.-]+>$", "", value).strip("\"', ")
        is_safe = safe_values.is_beside_secret(plain, own) or not any(map(str.isalnum, plain))
        return setting.head + (value if is_safe else HIDDEN)
    runs = setting.in_text or any(map(_RUNS.fullmatch, keys[-2:]))
    is_public = safe_values.is_public_key(own) and not any(map(safe_values.is_free_form, keys[-2:]))
    is_mapping = value.lstrip("[ ").startswith("{") and not value.startswith("{{")
    if setting.format.lists_names or (is_public and not runs and not is_mapping):
        return setting.head + public_value(value)
    if runs and " " in value and value[0] == '"' and value.rstrip(",").endswith('"'):
        value = value.rstrip(",")[1:-1]
    return setting.head + safe_words(value, keys, is_command=runs and " " in value)


def public_value(value: str) -> str:
    """Return the value of a setting that holds no secret, without any that was put inside it."""
    return without_assigned(URL.sub(_without_login, value))


def safe_words(
    text: str, keys: tuple[str, ...], *, is_command: bool, installs: bool = False
) -> str:
    """Keep the keys, flags, references and harmless values of a text, and a command's names."""
    pieces, end, key = [], 0, ""
    is_free = is_command or any(map(safe_values.is_free_form, keys))
    is_secret = False
    for match in _TOKEN.finditer(text):
        token, kind = match[0], match.lastgroup
        installs = installs and not re.search(r"[&|;]", text[end : match.start()])
        plain = token.strip("\"'`") if kind == "string" else token
        if kind == "reference":
            token = STRING.sub(lambda m: m[0] if _is_template_name(m[0]) else HIDDEN, token)
        elif kind == "key":
            is_padded = token.endswith("=") and not text[match.end() :].strip("\"', =")
            token = HIDDEN if is_padded or RANDOM.search(token) else token
        elif kind and plain:
            is_safe = (
                (is_command and not key and _is_name(match, installs))
                or _FLAG.fullmatch(plain)
                or _COMPILER_FLAG.fullmatch(key)
                or re.fullmatch(_REFERENCE, plain)
                or safe_values.is_harmless(plain, (*keys, key) if key else keys)
                or (not is_free and safe_values.is_public_key(key) and not URL.search(plain))
            )
            token = token if is_safe and (not is_secret or plain.startswith("--")) else HIDDEN
            installs = installs or bool(_INSTALLS.fullmatch(plain))
        key = plain.rstrip("=: \"'") if kind == "key" else ""
        named = key or (plain if plain.startswith("--") else "")
        # In a mapping on one line, all that follows such a key may lie inside it.
        is_secret = safe_values.is_secret_key(named) or (is_secret and not is_command)
        is_free = is_free or safe_values.is_free_form(key)
        pieces += [text[end : match.start()], token]
        end = match.end()
    return re.sub(rf"{HIDDEN}(?:\W{{0,2}}{HIDDEN})+", HIDDEN, "".join(pieces) + text[end:])


def without_assigned(text: str) -> str:
    """Hide the value of each `NAME=value` in a text, unless it is known to be safe."""

    def rewrite(match: re.Match[str]) -> str:
        key, value = match["key"], match["value"].strip("\"'")
        is_safe = (
            safe_values.is_harmless(value.rstrip(".,;)"), ("value", key))
            or (safe_values.is_public_key(key) and not URL.search(value))
            or _COMPILER_FLAG.fullmatch(key)
            or re.fullmatch(rf"(?:{_REFERENCE})[\w./-]*|\$\(.*", value)
        )
        return match[0] if is_safe and not safe_values.is_secret_key(key) else f"{key}={HIDDEN}"

    return _ASSIGNED.sub(rewrite, text) if "=" in text else text


def _is_name(word: re.Match[str], installs: bool) -> bool:
    """Whether a word of a command names a program, a function, a file or a package."""
    if word.lastgroup != "word" or RANDOM.search(word[0]) or URL.search(word[0]):
        return False
    return bool(
        installs
        or _NAME.fullmatch(word[0])
        or _INSTALLS.fullmatch(word[0])
        or word.string.startswith("(", word.end())
        or _COMMAND_START.search(word.string, 0, word.start())
    )


def _is_template_name(string: str) -> bool:
    return bool(re.fullmatch(r"\"[a-z-]+(?:\.[A-Za-z-]+)+\"", string))


def _without_login(url: re.Match[str]) -> str:
    """A URL's user, and a key in its path or query, may be secret."""
    return RANDOM.sub(HIDDEN, re.sub(r"(?<=//)[^/\s]*@|\?[^\s\"']*", "", url[0]))
