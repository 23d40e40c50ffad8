"""How each language writes comments and strings.

A full lexer reads about a megabyte a second, too slow for a large repository. Telling comments
from code needs only these few patterns.
"""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import PurePosixPath

_DOUBLE = r'"(?:[^"\\\n]|\\.)*+"'
_SINGLE = r"'(?:[^'\\\n]|\\.)*+'"
#: A character literal, for languages in which a lone apostrophe also marks a lifetime, a symbol or
#: a prime.
_CHARACTER = r"'(?:[^'\\\n]|\\[^\n][^'\n]{0,8})'"
_TRIPLE = r'"""(?:[^\\]|\\.)*?"""'
_TRIPLE_SINGLE = r"'''(?:[^\\]|\\.)*?'''"
_RAW = r"`[^`]*+`"
_TEMPLATE = r"`(?:[^`\\]|\\.)*+`"
_REGEX = r"(?<=[(,=:!&|])[ ]?/(?![*/])(?:[^/\\\n\[]|\\.|\[(?:[^\]\\\n]|\\.)*+\])++/"

_HEREDOC = r"<<<?[-~]?['\"]?(?P<until>[A-Z]{2,})['\"]?\n.*?(?:^[ \t]*(?P=until)\b|\Z)"

_SLASHES = (r"//[^\n]*", r"/\*.*?(?:\*/|\Z)")
_HASH = r"#[^\n]*"
#: A `#` comment, but not the `#` of `$#` or `${name#prefix}`.
_SPACED_HASH = r"(?<![^\s;])#[^\n]*"
_DASHES = r"--[^\n]*"
#: A string that opens a line is documentation; one after `=` is data.
_DOCSTRING = rf"^[ \t]*[rRuU]?(?:{_TRIPLE}|{_TRIPLE_SINGLE})(?=[ \t]*(?:#|$))"


@dataclass(frozen=True)
class Syntax:
    comments: tuple[str, ...]
    strings: tuple[str, ...] = (_DOUBLE, _SINGLE)
    typed_functions: bool = False
    """Functions are declared with no keyword, as in C and Java."""
    docstrings_follow: bool = False


@dataclass(frozen=True)
class Language:
    name: str
    syntax: Syntax


_C = Syntax(_SLASHES, (_TRIPLE, _DOUBLE, _CHARACTER), typed_functions=True)
_MODERN = Syntax(_SLASHES, _C.strings)
_QUOTED = Syntax(_SLASHES, (_TRIPLE, _TRIPLE_SINGLE, _DOUBLE, _SINGLE), typed_functions=True)
_SCRIPT = Syntax(_SLASHES, (_DOUBLE, _SINGLE, _TEMPLATE, _REGEX), typed_functions=True)
_COMPONENT = Syntax((*_SLASHES, r"<!--.*?(?:-->|\Z)"), _SCRIPT.strings)
_SHELL = Syntax((_SPACED_HASH,), typed_functions=True)
_HASHED = Syntax((_SPACED_HASH,))
_PYTHON = Syntax(
    (_HASH, _DOCSTRING), (_TRIPLE, _TRIPLE_SINGLE, _DOUBLE, _SINGLE), docstrings_follow=True
)
_LISP = Syntax((r";[^\n]*",), (r'"(?:[^"\\]|\\.)*+"',))

#: A name, its syntax, and its suffixes, whole file names and (after `!`) interpreters.
_LANGUAGES = (
    ("python", _PYTHON, ".py .pyi .pyx .sage !python"),
    ("starlark", _PYTHON, ".bzl .bazel .star tiltfile"),
    ("javascript", _SCRIPT, ".js .jsx .mjs .cjs !node"),
    ("typescript", _SCRIPT, ".ts .tsx .mts .cts !deno"),
    ("vue", _COMPONENT, ".vue"),
    ("svelte", _COMPONENT, ".svelte"),
    ("java", _C, ".java"),
    ("c", _C, ".c .h"),
    ("c++", _C, ".cc .cpp .cxx .hh .hpp .hxx .cu"),
    ("c#", _C, ".cs"),
    ("objective-c", _C, ".m .mm"),
    ("go", Syntax(_SLASHES, (_DOUBLE, _CHARACTER, _RAW)), ".go"),
    ("rust", Syntax(_SLASHES, (r'r#+".*?"#+', *_LISP.strings, _CHARACTER)), ".rs"),
    ("kotlin", _MODERN, ".kt .kts"),
    ("scala", _MODERN, ".scala .sbt"),
    ("swift", _MODERN, ".swift"),
    ("zig", _MODERN, ".zig"),
    ("solidity", _MODERN, ".sol"),
    ("protobuf", _MODERN, ".proto"),
    ("verilog", _MODERN, ".v .sv"),
    ("f#", Syntax((_SLASHES[0], r"\(\*(?!\)).*?(?:\*\)|\Z)"), _C.strings), ".fs .fsx"),
    ("ocaml", Syntax((r"\(\*.*?(?:\*\)|\Z)",), _C.strings), ".ml .mli"),
    ("dart", _QUOTED, ".dart"),
    ("groovy", _QUOTED, ".groovy .gradle jenkinsfile"),
    ("php", Syntax((*_SLASHES, r"#(?!\[)[^\n]*"), (_DOUBLE, _SINGLE, _HEREDOC)), ".php !php"),
    ("css", Syntax((_SLASHES[1], r"(?<!\S)//[^\n]*")), ".css .scss .less"),
    ("terraform", Syntax((*_SLASHES, _HASH), (_DOUBLE, _HEREDOC)), ".tf .hcl"),
    ("nix", Syntax((_SLASHES[1], _HASH), (_DOUBLE,)), ".nix"),
    (
        "ruby",
        Syntax((_SPACED_HASH, r"^=begin.*?(?:^=end|\Z)")),
        ".rb .rake .gemspec .ru .podspec rakefile gemfile vagrantfile podfile brewfile !ruby",
    ),
    ("perl", Syntax((_SPACED_HASH, r"^=[a-z].*?(?:^=cut|\Z)")), ".pl .pm !perl"),
    ("shell", _SHELL, ".sh .bash .zsh .fish !sh !bash !zsh !dash"),
    ("powershell", Syntax((r"<#.*?(?:#>|\Z)", _SPACED_HASH)), ".ps1 .psm1"),
    ("r", _HASHED, ".r"),
    ("julia", Syntax(_PYTHON.comments, _C.strings), ".jl"),
    (
        "elixir",
        Syntax((_SPACED_HASH, rf"(?<=doc )(?:{_TRIPLE}|{_DOUBLE})"), _C.strings),
        ".ex .exs",
    ),
    ("graphql", Syntax((_HASH, _TRIPLE), (_DOUBLE,)), ".graphql .gql"),
    ("make", _HASHED, ".mk .am makefile gnumakefile justfile makefile.in"),
    ("autoconf", Syntax((_SPACED_HASH, r"\bdnl\b[^\n]*"), (_DOUBLE,)), ".ac .m4 configure.in"),
    ("meson", _HASHED, "meson.build meson_options.txt"),
    ("cmake", _HASHED, ".cmake cmakelists.txt"),
    ("dockerfile", _HASHED, ".dockerfile dockerfile containerfile"),
    ("sql", Syntax((_DASHES, _SLASHES[1])), ".sql .cql"),
    ("assembly", Syntax((*_SLASHES, r"^[ \t]*[;@][^\n]*"), (_DOUBLE,)), ".s .asm"),
    ("jsonnet", Syntax((*_SLASHES, _HASH)), ".jsonnet .libsonnet .cue .bicep"),
    ("lua", Syntax((r"--\[\[.*?(?:\]\]|\Z)", _DASHES)), ".lua !lua"),
    ("haskell", Syntax((_DASHES, r"\{-(?!#).*?(?:-\}|\Z)"), _C.strings), ".hs"),
    ("erlang", Syntax((r"%[^\n]*",)), ".erl .hrl"),
    ("clojure", _LISP, ".clj .cljs .cljc"),
    ("lisp", _LISP, ".el .lisp .scm .rkt"),
)
_BY_FILE_HINT = {
    hint: Language(name, syntax) for name, syntax, hints in _LANGUAGES for hint in hints.split()
}
_SHEBANG = re.compile(r"#![ \t]*\S*/(?:env[ \t]+(?:-\S+[ \t]+)*)?([a-z]+)")


def language_of(path: PurePosixPath, text: str = "") -> Language | None:
    name = path.name.lower()
    hints = [name, path.suffix.lower()]
    if name.startswith(("dockerfile.", "makefile.")):
        hints.append(name.partition(".")[0])
    if shebang := _SHEBANG.match(text):
        hints.append(f"!{shebang[1]}")
    return next((_BY_FILE_HINT[hint] for hint in hints if hint in _BY_FILE_HINT), None)


@cache
def scanner(syntax: Syntax) -> re.Pattern[str]:
    """Return a pattern that matches each comment, in the group `comment`, and each string.

    Strings are matched so that a comment marker inside one is not taken for a comment.
    """
    comments, strings = "|".join(syntax.comments), "|".join(syntax.strings)
    return re.compile(f"(?P<comment>{comments})|{strings}", re.S | re.M)
