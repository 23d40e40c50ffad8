"""The formats of configuration, build and dependency files, and which file has which."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from fourfold_services.sources.code.languages import Syntax

_HASH = r"(?<!\S)#[^\n]*"
#: A quote opens a string only at the start of a value, so an apostrophe in a word is none.
_STRINGS = (r'(?<![^\s\[{,:=(])"(?:[^"\\\n]|\\.)*+"', r"(?<![^\s\[{,:=(])'[^'\n]*+'")
_TEMPLATE_COMMENTS = (r"\{\{-? ?/\*.*?(?:\*/ ?-?\}\}|\Z)", r"(?<!\S)\{#.*?(?:#\}|\Z)")
_SLASHES = (r"(?<![^\s,])//[^\n]*", r"(?<![^\s,])/\*.*?(?:\*/|\Z)")

_QUOTED_KEY = r"\"[^\"\n]{1,200}\"|'[^'\n]{1,200}'"


@dataclass(frozen=True)
class Format:
    name: str
    syntax: Syntax
    key: str
    """Matches the start of a line that sets something, up to its value."""
    has_sections: bool = False
    """A line such as `[server]` names the settings below it."""
    lists_names: bool = False
    """Its lines name packages or paths, and are no secret."""


YAML = Format(
    "yaml",
    Syntax((*_TEMPLATE_COMMENTS, _HASH), _STRINGS),
    rf"\s*(?:- +)*(?P<key>{_QUOTED_KEY}|[\w$./<][\w$./<@:*+-]{{0,200}}?) *:(?: +|$)",
)
_JSON = Format("json", Syntax(_SLASHES, _STRINGS), rf"\s*(?P<key>{_QUOTED_KEY}|[\w$]++) *: *")
_TOML = Format(
    "toml",
    Syntax((_HASH,), _STRINGS),
    rf"\s*(?P<key>{_QUOTED_KEY}|[\w.-]++) *= *",
    has_sections=True,
)
_INI = Format(
    "ini",
    Syntax((_HASH, r"(?<!\S);[^\n]*"), _STRINGS),
    r"\s*(?:export +)?(?P<key>[^\W\d][\w./-]*+)(?:[ \t]*=|:(?!//)|[ \t])[ \t]*",
    has_sections=True,
)
_XML = Format(
    "xml",
    Syntax((r"<!--.*?(?:-->|\Z)",), (r"<!\[CDATA\[.*?(?:\]\]>|\Z)",)),
    r"\s*<(?P<key>[\w:.-]++)>?",
)
_LIST = Format("list", Syntax((_HASH,), _STRINGS), r"(?!)(?P<key>)", lists_names=True)
_GO_MOD = Format("go.mod", Syntax(_SLASHES, _STRINGS), r"(?P<key>\w+) \($", lists_names=True)

_TEMPLATE_SUFFIX = re.compile(r"\.(?:j2|jinja2?|tmpl|template|erb|in|example|sample|dist|default)$")
_BY_NAME = (
    (r"(?:.*[-_.])?(?:requirements|constraints)(?:[-_.].*)?\.(?:txt|in)|manifest\.in", _LIST),
    (
        r"\.\w*ignore|\.gitattributes|\.tool-versions|\.\w+-version|\.nvmrc|(?:apt|runtime)\.txt",
        _LIST,
    ),
    (r"go\.(?:mod|work)", _GO_MOD),
    (r".*\.(?:ya?ml|tpl|gotmpl)|\.clang-(?:format|tidy)|\.yamllint|\.condarc", YAML),
    (r".*\.(?:toml|tfvars)|pipfile", _TOML),
    (
        r".*\.json[c5]|\.(?:babel|eslint|prettier|swc|jshint)rc|(?:\..*|package|composer|deno|turbo"
        r"|nx|lerna|angular|vercel|renovate|biome|devcontainer|global|cmakepresets|vcpkg|app"
        r"|.*(?:config|settings)(?:\..*)?)\.json",
        _JSON,
    ),
    (
        r".*\.(?:[cfv][sb]proj|props|targets|nuspec|(?:app|web)\.config)|(?:app|web|nuget)\.config"
        r"|(?:pom|build|ivy|web|beans|persistence|androidmanifest|phpunit|.*(?:config|settings|context"
        r"|logback|log4j|checkstyle|suppress|spotbugs|pmd).*)\.xml",
        _XML,
    ),
    (
        r".*\.(?:ini|cfg|conf|cnf|properties|service|socket|timer|env)|\.env(?:\..*)?|\.?[a-z]+rc"
        r"|\.(?:editorconfig|flake8|gitmodules|htaccess)|caddyfile|procfile",
        _INI,
    ),
)
_PATTERNS = [(re.compile(names), format) for names, format in _BY_NAME]


def format_of(path: PurePosixPath) -> Format | None:
    """Return a file's format. A template or an example has that of the file that it stands for."""
    name = path.name.lower()
    for candidate in dict.fromkeys((name, _TEMPLATE_SUFFIX.sub("", name))):
        for pattern, format in _PATTERNS:
            if pattern.fullmatch(candidate) and ("." in candidate or not candidate.endswith("rc")):
                return format
    is_listed = path.parent.name.lower() == "requirements" and path.suffix == ".in"
    return _LIST if is_listed else None
