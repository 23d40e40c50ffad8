"""Rewrites a line of source code without the literals that may be secret."""

import re
from collections.abc import Sequence

from fourfold_services.sources.code.comments import is_code
from fourfold_services.sources.config import safe_values
from fourfold_services.sources.config.formats import YAML
from fourfold_services.sources.config.safe_comments import setting_comment
from fourfold_services.sources.config.safe_lines import (
    HIDDEN,
    MAX_LINE,
    STRING,
    safe_words,
    setting_line,
    without_assigned,
)
from fourfold_services.sources.config.settings import Setting

_IDENTIFIER = re.compile(r"[A-Za-z_][\w.-]*+")
_VARIABLE = re.compile(r"^((?:ENV|ARG) +\w+) +\"?(.*?)\"?$")
_SPACED_ASSIGNMENT = re.compile(r"((?:export +)?(\w+) *[:?+]?= *)(\S+)$")
_INSTALL = re.compile(r"\b(?:install|apk add)\b")
#: The longest list of packages that is followed.
_COMMAND_LINES = 60
_TERRAFORM_KEY = re.compile(r"\s*\"?([\w./-]+)\"? *= *")
#: 96 bits in hex, the least that a generated key has.
_KEY_LENGTH = 24
#: In these, a value needs no quotes.
_COMMAND_LANGUAGES = ("shell", "make", "powershell", "autoconf")


def code_line(line: str, language: str, symbol: str = "") -> str:
    """Return a line with `HIDDEN` for what may be secret. `symbol` is the one that it lies in."""
    line = line[:MAX_LINE].rstrip()
    if language == "terraform":
        return _terraform_line(line, tuple(symbol.split(".")))
    if language == "make" and (match := _SPACED_ASSIGNMENT.match(line)):
        return match[1] + without_assigned(f"{match[2]}={match[3]}").partition("=")[2]
    if language in _COMMAND_LANGUAGES:
        line = without_assigned(line)

    def literal(match: re.Match[str]) -> str:
        text, names = match[0][1:-1], _IDENTIFIER.findall(line, 0, match.start())[-2:]
        is_secret = any(map(safe_values.is_secret_key, names)) or safe_values.may_be_password(text)
        return f"{match[0][0]}{HIDDEN}{match[0][0]}" if text and is_secret else match[0]

    return safe_values.RANDOM.sub(_unless_name, STRING.sub(literal, line))


def docker_line(lines: Sequence[str], index: int) -> str:
    """Return a line of a Dockerfile, which may go on with a list of packages from above."""
    installs = False
    for above in reversed(lines[max(0, index - _COMMAND_LINES) : index]):
        if above.strip():
            command = re.split(r"[&|;]", above)[-1]
            installs = above.rstrip().endswith("\\") and bool(_INSTALL.search(command))
            if installs or command != above or not above.rstrip().endswith("\\"):
                break
    line = _VARIABLE.sub(r'\1="\2"', lines[index][:MAX_LINE].rstrip())
    return safe_words(line, ("run",), is_command=True, installs=installs)


def code_comment(line: str, language: str) -> str:
    """Return what is kept of a comment's line. Code among its words loses its secrets."""
    if language in ("terraform", "dockerfile"):
        return setting_comment(line, on_secret=False)
    return code_line(line, "shell") if is_code(line) else line


def _unless_name(word: re.Match[str]) -> str:
    """Outside quotes, only a word of a key's length is taken for one, and not for a name."""
    return HIDDEN if len(word[0]) >= _KEY_LENGTH and re.search(r"\d.*\d.*\d", word[0]) else word[0]


def _terraform_line(line: str, blocks: tuple[str, ...]) -> str:
    key = _TERRAFORM_KEY.match(line)
    if not key and re.fullmatch(r"\s*[\w-]+(?: \"[\w-]+\")* \{", line):
        return line
    keys = (*blocks, key[1] if key else "value")
    head = line[: key.end() if key else len(line) - len(line.lstrip())]
    is_secret = any(map(safe_values.is_secret_key, keys))
    return setting_line(Setting(keys, head, line[len(head) :], YAML, bool(key), is_secret))
