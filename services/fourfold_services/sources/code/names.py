"""Lists the names that a source file declares and uses, so that a question's word can be found."""

import re
from collections.abc import Iterable

from fourfold_services.sources.code.outline import Outline
from fourfold_services.sources.code.sections import Line
from fourfold_services.sources.config import safe_values

#: A file that uses more names than this is a table or a binding.
_MAX_USED = 1_500
_NAMES_PER_LINE = 12

_IDENTIFIER = re.compile(r"(?<![\w\"'])[^\W\d]\w{2,79}+(?![\w\"'])")
#: Strings that are plainly names: a variable of the environment, a flag, a header or a key.
_NAMING_STRING = re.compile(
    r"[\"'](--[a-z]+(?:-[a-z]+)*|[A-Z]+(?:_[A-Z\d]+)+|[A-Z][a-z]*(?:-[A-Z][a-z]*)+)[\"'=]"
    r"|(?:\[|\.get\()[\"']([a-z]+(?:_[a-z]+)+)[\"']"
)
_KEYWORDS = frozenset(
    re.findall(
        r"\w+",
        """and assert async await bool boolean break byte case catch char class const continue def
        default define defer del done double elif else elsif end endif enum esac except export
        extends extern false final finally float for from func function goto ifdef ifndef impl
        implements import include instanceof int interface lambda let long mut new nil none not
        null package pass private protected pub public raise return self short sizeof static str
        string struct super switch then this throw throws true try type typedef typeof undefined
        unless unsigned use var void when where while with yield""",
    )
)
#: In these, a bare word may be a value, and so a secret. Only names of variables are listed.
_UNQUOTED_VALUES = ("shell", "make", "dockerfile", "powershell", "terraform")


def name_sections(outline: Outline, language: str) -> list[list[Line]]:
    """Return the sections `Declares` and `Uses`. Each is a fence, since it explains nothing."""
    own = (symbol.name.rpartition(".")[2] for symbol in outline.symbols)
    declared = dict.fromkeys(name for name in own if not name.startswith("__"))
    used = _IDENTIFIER.findall("\n".join(outline.bare))
    if language in _UNQUOTED_VALUES:
        used = [name for name in used if "_" in name]
    used += (a or b for a, b in _NAMING_STRING.findall("\n".join(outline.scanned.code)))
    others = [
        name
        for name in dict.fromkeys(used)
        if name not in declared
        and name.lower() not in _KEYWORDS
        and not safe_values.RANDOM.search(name)
    ]
    return [_section("Declares", declared), _section("Uses", others[:_MAX_USED])]


def _section(heading: str, names: Iterable[str]) -> list[Line]:
    listed = list(names)
    # Without the commas, masking would take the name after `secret_key` for its value.
    rows = [
        ", ".join(listed[start : start + _NAMES_PER_LINE]) + ","
        for start in range(0, len(listed), _NAMES_PER_LINE)
    ]
    return [(None, line) for line in (f"## {heading}", "```", *rows, "```")] if rows else []
