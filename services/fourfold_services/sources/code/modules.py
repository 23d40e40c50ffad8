"""Makes the note of a source file from its comments and the names that it declares."""

import re
from pathlib import PurePosixPath

from pydantic import JsonValue

from fourfold.model.drafts import Draft
from fourfold_services.sources import exclusions
from fourfold_services.sources.clipping import clip
from fourfold_services.sources.code.comments import split_comments
from fourfold_services.sources.code.complexity import complexity
from fourfold_services.sources.code.languages import Syntax, language_of
from fourfold_services.sources.files import Reader, Reading, SourceFile

#: The most characters of comments kept: about six passages. Embedding time grows with it, and most
#: files have less.
MAX_COMMENTS = 6_000
#: Enough to say what a file is about without burying its comments.
MAX_NAMES = 60
_MAX_PARAGRAPH = 1_500

_REFERENCE = re.compile(
    r"(?i:\bADR|\bdecision)[-_ #:]{0,2}\d|\b[A-Z][A-Z0-9]+-\d+\b|#\d+\b|/(?:issues|pull"
    r"|merge_requests)/\d"
    r"|\b(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,40}\b|\w\.(?:md|mdx|rst|adoc)\b|\w/[\w-]+\.[a-z]{1,5}\b"
)
_REASONING = re.compile(
    r"\b(?:because|since|so that|otherwise|instead of|rather than|workaround|avoids?|due to|why"
    r"|deliberate(?:ly)?|intentional(?:ly)?|on purpose|must not|cannot|hack|historical)\b",
    re.I,
)

_NAME = r"([^\W\d][\w$]*+)"
_DECLARED = re.compile(
    r"^[ \t(]*+(?:(?!import\b|return\b)[\w@()]++[ \t]++){0,5}?"
    r"(?:class|interface|trait|struct|enum|union|record|object|protocol|module|defmodule|type"
    r"|def[np]?|defmacro|defun|fn|fun|func|function\*?|sub|message|service|rpc|contract"
    r"|(?i:table|view|index|procedure)(?i: if not exists)?)"
    rf"[ \t]++(?:\([^()\n]*+\)[ \t]*+|class |struct |self\.)?\"?{_NAME}"
    rf"|^(?:export[ \t]+|pub[ \t]+)?(?:const|let|var|val|static)[ \t]+{_NAME}[ \t]*[=:]"
    rf"|^(?:resource|data|variable|output)[ \t]+\"{_NAME}"
    r"|^([A-Z][A-Z0-9_]{2,}+)[ \t]*+[=:]",
    re.M,
)
_TYPED_FUNCTION = re.compile(
    rf"^[ \t]*+(?:(?!new\b|return\b|else\b)[\w<>\[\],.?*&:@]++[ \t]++[*&]*+){{0,8}}"
    rf"(?:\w++::)*+{_NAME}"
    r"[ \t]*+\((?:[^(){};]|\([^(){};]*+\)){0,600}+\)[^\n{};()=]{0,120}+\s*+\{",
    re.M,
)
_KEYWORDS = frozenset(
    {"if", "for", "foreach", "while", "switch", "catch", "try", "synchronized", "using", "lock"}
    | {
        "function",
        "constructor",
        "return",
        "await",
        "extends",
        "implements",
        "of",
        "in",
        "is",
        "as",
        "and",
        "or",
    }
)


def accepts(path: PurePosixPath) -> bool:
    """Whether the file may be source code. One without a suffix may be a script with a shebang."""
    return language_of(path) is not None or "." not in path.name


def read(file: SourceFile) -> Reading:
    if not (language := language_of(file.path, file.text)):
        return Reading(passed_over=exclusions.UNKNOWN_TYPE)
    if exclusions.is_minified(file.text):
        return Reading(passed_over=exclusions.GENERATED)
    comments, code = split_comments(file.text, language.syntax)
    parts = _choose_comments(comments)
    if names := _declared_names(code, language.syntax):
        parts.append(f"Declares: {', '.join(names)}")
    path = str(file.path)
    attributes: dict[str, JsonValue] = {"paths": [path], "language": language.name}
    attributes["complexity"] = complexity(code)
    if file.former_paths:
        attributes["former_paths"] = list(file.former_paths)
    draft = Draft(
        domain="code",
        kind="module",
        title=path,
        content="\n\n".join(parts) or path,
        at=file.created,
        attributes=attributes,
    )
    return Reading([draft])


def _choose_comments(comments: list[str]) -> list[str]:
    """Choose the comments to keep.

    All that cite something are kept. Then, while there is room: the first comment, those that give
    a reason, and the rest.
    """
    kept = {index: text for index, text in enumerate(comments) if _REFERENCE.search(text)}
    room = MAX_COMMENTS
    others = [index for index in range(len(comments)) if index not in kept]
    for index in sorted(others, key=lambda i: (i > 0, not _REASONING.search(comments[i]))):
        if len(text := clip(comments[index], _MAX_PARAGRAPH)) <= room:
            kept[index] = text
            room -= len(text)
    return [kept[index] for index in sorted(kept)]


def _declared_names(code: str, syntax: Syntax) -> list[str]:
    patterns = (_DECLARED, _TYPED_FUNCTION) if syntax.typed_functions else (_DECLARED,)
    found = (match[match.lastindex or 0] for p in patterns for match in p.finditer(code))
    names = dict.fromkeys(n for n in found if n not in _KEYWORDS and not n.startswith("__"))
    return sorted(names, key=lambda name: name.startswith("_"))[:MAX_NAMES]


READER = Reader("source files", accepts, read)
