"""Recognises a line of code that declares a name, in any of the languages that are read."""

import re
from collections.abc import Sequence

from fourfold_services.sources.code.languages import Language

_NAME = r"[^\W\d][\w$]*+"
_PATH = rf"{_NAME}(?:(?:::|\.){_NAME})*+"
_MODIFIERS = (
    r"(?:(?!(?:import|return|new|extern crate)\b)(?:[\w@]++(?:\([^()\n]*+\))?|\"\w*\")[ \t]++)"
)
#: What may follow the name of a type that is being declared, and not used.
_TYPE_BODY = r"(?=\s*(?:$|[{(<\[=]|:(?!:))|\s+(?:extends|implements|where|do|with|permits)\b|;)"
_PARAMETERS = r"\((?:[^(){};]|\([^(){};]*+\)|\{[^(){}]*+\}){0,600}+\)"

_KEYWORD = (
    rf"{_MODIFIERS}{{0,5}}?(?:class|interface|trait|struct|enum|union|record|object|protocol"
    rf"|module|namespace|mod|defmodule|extension|actor|type|message|service|contract)[ \t]++"
    rf"(?:class |struct )?(?:[A-Z_]+_(?:API|EXPORT) )?(?P<name>{_PATH}){_TYPE_BODY}",
    rf"\(?{_MODIFIERS}{{0,5}}?(?:def[np]?-?|defmacrop?|defun|fn|fun|func|function\*?|sub|rpc|proc)"
    rf"[ \t]++(?:<[^<>]*+> )?[&*]?(?:self\.)?(?P<name>{_NAME}(?:[-.:]{_NAME})*+[?!]?)",
)
_CONSTANT = (
    r"(?:(?:export|pub(?:\(\w+\))?|public|private|protected|internal|static|readonly|declare) )*+"
    r"(?:const|static|final)(?: [\w<>\[\],.?*&:]++)*? [*&]*+(?P<name>[A-Z_][A-Z\d_]++)"
    r"(?:\[[^\[\]]*+\])*+\s*+[=:]",
    r"(?P<name>[A-Z][A-Z\d_]{2,}+)\s*+(?::[^=]*+)?[?+:]?=(?!=)",
)
#: These declare a name only at the top level. Further in they are local variables.
_GLOBAL = (
    r"(?:(?:export|pub(?:\(\w+\))?|local|readonly|declare) )*+(?:const|let|var|val|static)"
    rf"(?: mut| val)? ++(?P<name>{_NAME})(?=\s*+[=:]| \S+ =| \S+$)",
    rf"(?:export )?(?P<name>{_NAME})(?:: [^=]++)? ?=(?!=)",
)
_ARROW = (
    rf"(?:\w++ ){{0,4}}(?:module\.)?(?:exports\.|this\.)?(?P<name>{_PATH})\s*+(?::[^=]*+=|[=:])\s*+"
    rf"(?:async\s*+)?(?:function\b|(?:<[^<>]*+>)?(?:{_PARAMETERS}|\w++)\s*+(?::[^=;]*+)?=>)",
)
_BY_LANGUAGE = {
    "go": (
        rf"func \((?:\w+ )?\*?(?P<owner>\w+)[^()]*+\) ?(?P<name>{_NAME})",
        rf"type (?P<name>{_NAME})",
    ),
    "rust": (
        r"(?:unsafe )?impl\b(?:<(?:[^<>]|<(?:[^<>]|<[^<>]*+>)*+>)*+>)?\s*+(?:.*? for )?"
        rf"(?:&(?:'\w+ )?(?:mut )?|dyn )?(?:\w+::)*+(?P<name>{_NAME})",
        rf"macro_rules! *(?P<name>{_NAME})",
    ),
    "c": (
        rf"#\s*define\s+(?P<name>{_NAME})",
        rf"typedef\b[^(){{}}]*?(?:\(\s*\*\s*)?(?P<name>{_NAME})\s*(?:;|\)\s*\()",
        r"typedef (?:struct|enum|union)\s*(?:\{|$)(?P<name>)",
    ),
    "c#": (rf"(?:public|private|protected|internal) [^(){{}}=]*? (?P<name>{_NAME}) *(?:\{{|=>)",),
    "javascript": _ARROW,
    "ruby": (
        rf"(?:attr_\w+|[cm]attr_\w+|scope|task|define_method|alias_method)"
        rf"[ (]:(?P<name>{_NAME}\??)",
    ),
    "shell": (r"(?P<name>[\w:.-]++)\s*\(\)",),
    "make": (r"(?P<name>[\w%/$(){}][\w%./$(){}-]*+)[^:=\n]*+::?(?!=)",),
    "cmake": (r"(?i:function|macro|option|set|add_library|add_executable)\s*\((?P<name>[\w.-]+)",),
    "autoconf": (
        r"(?:AC_DEFUN|m4_define|AC_DEFINE\w*|AC_ARG_\w+|AM_CONDITIONAL)\(\[?(?P<name>[\w-]+)",
    ),
    "dockerfile": (r"(?:ARG|ENV) (?P<name>\w+)",),
    "terraform": (
        r"(?:resource|data) \"(?P<owner>[\w-]+)\" \"(?P<name>[\w-]+)\"",
        r"(?:variable|output|module|provider|dynamic) \"(?P<name>[\w-]+)\"",
        r"(?P<name>[\w-]+) (?:= )?\{",
    ),
    "sql": (
        r"(?i:create (?:\w+ ){0,3}?(?:table|view|index|procedure|function|trigger|type)"
        r"(?: concurrently)?(?: if not exists)?) \"?(?P<name>[\w.]+)",
    ),
    "haskell": (r"(?:(?:data|newtype) (?=[A-Z])|(?=\w+ ::))(?P<name>\w+)",),
    "erlang": (r"(?P<name>[a-z]\w*)\(.*->",),
    "r": (r"(?P<name>[\w.]+) *(?:<-|=) *function",),
}
_SAME_AS = {"c++": "c", "objective-c": "c"} | dict.fromkeys(
    ("typescript", "vue", "svelte"), "javascript"
)
#: Languages whose lines are commands or settings, in which a keyword is an ordinary word.
_WITHOUT_KEYWORDS = ("make", "cmake", "autoconf", "dockerfile", "terraform", "sql", "css")

#: A function that no keyword announces, as in C and Java. It may span lines.
_TYPED_FUNCTION = re.compile(
    r"(?P<type>(?:(?!(?:new|return|else|throw|await|yield|case|goto)\b)"
    r"[\w<>\[\],.?*&:@]++[ \t]++[*&]*+){0,10})"
    rf"(?P<name>(?:\w++::)*+[~#]?{_NAME})(?:<[^<>()]*+>)?[ \t]*+{_PARAMETERS}"
    r"(?:(?:\s*+(?::|throws\b|->)[^{};=]{0,200}+|[ \w]{0,60}+)\s*+(?P<body>\{|=>)|[\w (),]*+;)"
)
#: A line that opens a type. What stands directly inside it are its fields or variants.
OPENS_TYPE = re.compile(
    r"(?:\S+ ){0,5}?(?:class|interface|struct|enum|union|record|trait|message|type)\b(?![^<{]*\()"
    r"|class \w+\("
)
_FIELD = re.compile(
    rf"(?:[\w()]++ ){{0,3}}?#?(?P<keyed>{_NAME})[?!]?(?::(?!:)| ?=(?!=)|[,(]| \{{|$)"
    rf"|(?:[\w<>\[\],.?*&:]++ ++){{1,8}}?[*&]*+(?P<typed>{_NAME})(?:\[.*\])? ?[=;]"
)
_NOT_NAMES = frozenset(
    {"if", "for", "foreach", "while", "switch", "catch", "try", "synchronized", "using", "lock"}
    | {"function", "return", "await", "extends", "implements", "of", "in", "is", "as", "and", "or"}
    | {"self", "sizeof", "defined", "async", "__attribute__", "elseif", "_", "end", "else", "pass"}
    | {"private", "protected", "public", "where"}
)
#: The most lines that a function's signature takes.
SIGNATURE_LINES = 12


class Declarations:
    """The patterns of one language."""

    def __init__(self, language: Language) -> None:
        own = _BY_LANGUAGE.get(_SAME_AS.get(language.name, language.name), ())
        keywords = () if language.name in _WITHOUT_KEYWORDS else _KEYWORD
        self._anywhere = [re.compile(p) for p in (*own, *keywords, *_CONSTANT)]
        self._at_top = [*self._anywhere, *map(re.compile, _GLOBAL)]
        self._typed = language.syntax.typed_functions
        self._make = language.name == "make"
        self._language = language.name

    def name_at(self, lines: Sequence[str], index: int) -> str | None:
        """Return the name that this line declares, or "" for a type whose name follows its body."""
        line = lines[index].strip()
        is_top = not lines[index][0].isspace()
        if self._make and not is_top:
            return None
        if line.endswith(("(", ",")) and "=" in line:
            line = " ".join(map(str.strip, lines[index : index + SIGNATURE_LINES]))
        for pattern in self._at_top if is_top else self._anywhere:
            if (match := pattern.match(line)) and match["name"] not in _NOT_NAMES:
                owner = match.groupdict().get("owner")
                name = match["name"].replace(".prototype.", ".")
                return f"{owner}.{name}" if owner else name
        if self._typed and "(" in line:
            signature = "\n".join(lines[index : index + SIGNATURE_LINES]).lstrip()
            match = _TYPED_FUNCTION.match(signature)
            if match and (match["body"] or match["type"]) and match["name"] not in _NOT_NAMES:
                return match["name"]
        return None

    def field_in(self, line: str) -> str | None:
        """Return the field or variant that a line directly inside a type declares."""
        if self._language == "go":
            match = re.match(rf"(?P<keyed>{_NAME})(?P<typed>)[ \t(,]", line)
        else:
            match = _FIELD.match(line) if self._language != "ruby" or "=" in line else None
        name = match and (match["keyed"] or match["typed"])
        return name if name and name not in _NOT_NAMES else None
