"""Finds every value of a Kubernetes Secret, whatever its name, in YAML and in JSON."""

import re
from collections.abc import Iterator

from fourfold.text.secrets.patterns import lazy_pattern
from fourfold.text.secrets.values import Span, is_template

SECRET_FIELDS = ("data", "stringData")

_DOCUMENT = lazy_pattern(r"(?:^(?!---|```|~~~).*+\n?)++", re.M)
_KIND = lazy_pattern(r"\bkind\\?[\"']?: {0,9}\\?[\"']?Secret(?:List)?\b")
_FIELD = "|".join(SECRET_FIELDS)
#: The field, and the lines below it that are indented further.
_BLOCK = lazy_pattern(
    rf"^(?P<margin>[ +#-]*+)(?:{_FIELD}):[ \t\r]*+(?:#.*+)?\n"
    r"(?P<body>(?:(?:(?P=margin) .*+|[ \t\r]*+)\n|(?P=margin) .*+\Z)++)",
    re.M,
)
#: A name, and its value with the lines that continue it.
_ENTRY = lazy_pattern(
    r"^(?P<margin>[ +#-]*+)[^\s:]++:[ \t]*+(?:[|>][+\d-]{0,2}(?=\s*\n))?"
    r"(?P<value>.*+(?:\n++(?P=margin) .*+)*+)",
    re.M,
)
_BRACES = lazy_pattern(
    rf"\b(?:{_FIELD})\"?: ?\{{(?P<body>(?:\"(?:[^\"\\]|\\.)*+\"|[^{{}}\"])*+)(?:\}}|\Z)"
)
_PAIR = lazy_pattern(r":\s*+(?:\"(?P<quoted>(?:[^\"\\]|\\.)*+)\"|(?P<bare>[^\s,\"][^,\n]*+))")


def find(text: str) -> Iterator[Span]:
    if "Secret" not in text or not _KIND.search(text):
        return
    for document in _DOCUMENT.finditer(text):
        if _KIND.search(document[0]):
            for start, end in _values(text, *document.span()):
                written = text[start:end].rstrip()
                if written and not is_template(written.strip("\"'")):
                    yield start, start + len(written)


def _values(text: str, start: int, end: int) -> Iterator[Span]:
    for block in _BLOCK.finditer(text, start, end):
        for entry in _ENTRY.finditer(text, *block.span("body")):
            yield entry.end() - len(entry["value"].lstrip()), entry.end()
    for braces in _BRACES.finditer(text, start, end):
        for pair in _PAIR.finditer(text, *braces.span("body")):
            yield pair.span(pair.lastgroup or 0)
