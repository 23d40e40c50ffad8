"""Recognises the comment with which a generator marks a file as generated."""

import re

#: How many characters are searched. Such a comment is at the top, at worst below a licence.
_HEAD = 2_000

#: A comment, or a line that may stand above a banner. Anything else ends the file's header.
_HEADER_PART = re.compile(
    r"\s*+(?:(?P<comment>/\*.*?(?:\*/|\Z)|<!--.*?(?:-->|\Z)|\(\*.*?\*\)|\{-.*?-\}"
    r"|r?(?P<quotes>\"{3}|'{3}).*?(?:(?P=quotes)|\Z)"
    r"|\+{3}\n.*?\n\+{3}|-{3}\n(?:\w[^\n]*+\n)+-{3}"
    r"|\.\.[^\n]*+(?:\n +[^\n]*+)*|(?:[#;%]|//|--)[^\n]*+)"
    r"|<\?\w+|(?:package|import|from|using|namespace|[\"']use \w+[\"'])[ ;\n][^\n]{0,200}+)",
    re.S,
)
_SENTENCE_END = re.compile(r"[.!:;,](?:\s|$)|\s[-\u2013\u2014]+\s|\n")
_MARKS = " \t#*/;%!<>-=+\"'.()[]{}"

_AUTOMATICALLY = r"(?:auto[- ]?|automatically |machine[- ])"
_GENERATED = rf"(?:{_AUTOMATICALLY}|@)?generated\b"
_FILE = r"(?:source )?(?:file|code|source|module|class|header|script|document|page)"
#: Any of these proves that the file is generated. They speak of the file, not of a value in it.
_STATEMENT = re.compile(
    r"@generated\b|auto-generated */?$"
    rf"|(?:\w+ ){{0,3}}this {_FILE} (?:is|was|has been) {_GENERATED}"
    rf"|this is an? {_GENERATED} {_FILE}\b"
    rf"|{_AUTOMATICALLY}generated (?:{_FILE}\b|by (?!(?:the|an?|our) )|from \S+[./]\w)",
    re.I,
)
#: These prove it only together with a warning against edits.
_HINT = re.compile(
    rf"(?:(?:the )?{_FILE} |it )?(?:is |was )?{_GENERATED}"
    rf"(?:$| (?:automatically|by|from|with|using|on|at|via|do|{_FILE})\b)",
    re.I,
)
_NO_EDITS = re.compile(
    r"\bdo(?: not|n't) (?:(?:manually|hand)[ -])?(?:edit|modify)"
    rf"(?:$| (?:this {_FILE}|(?:this|it)$|(?:it )?(?:manually|directly|by hand)))",
    re.I,
)


def has_banner(text: str) -> bool:
    """Whether a comment above the first line of code says that the file is generated."""
    head, position, comments = text[:_HEAD], 0, []
    if "generated" not in head.lower():
        return False
    while part := _HEADER_PART.match(head, position):
        comments.append(part["comment"] or "")
        position = part.end()
    clauses = [clause.strip(_MARKS) for clause in _SENTENCE_END.split("\n".join(comments))]
    return any(map(_STATEMENT.match, clauses)) or (
        any(map(_HINT.match, clauses)) and any(map(_NO_EDITS.search, clauses))
    )
