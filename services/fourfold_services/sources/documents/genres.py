"""The reader for documents. It tells from a document's content which type it is, and reads it as
that.
"""

import re
from pathlib import PurePosixPath

from fourfold_services.sources import exclusions
from fourfold_services.sources.documents import (
    decisions,
    facts,
    links,
    markup,
    postmortems,
    status,
    subjects,
)
from fourfold_services.sources.documents.dates import without_dates
from fourfold_services.sources.documents.fields import normalise_label
from fourfold_services.sources.documents.names import name_of, number_of, title_of
from fourfold_services.sources.documents.outline import Document, parse
from fourfold_services.sources.files import Reader, Reading, SourceFile
from fourfold_services.sources.notes import conventions
from fourfold_services.sources.requirements import doorstop, specifications

INDEX = "index of links"

#: A list of links with no more than a sentence or two of introduction is an index.
_INDEX_WORDS = 60
_INDEX_LINKS = 3
#: A document with this many headings and no text under any of them is a blank template.
_FORM_HEADINGS = 4

_BOILERPLATE_NAME = re.compile(
    r"(?:licen[cs]es?|copying|notice|patents|authors|contributors|maintainers|codeowners|credits"
    r"|code[-_ ]of[-_ ]conduct)"
    r"(?:[-_.](?:v?\d.*|mit|apache|bsd|[a-z]{2}))?",
    re.I,
)
_BOILERPLATE_FOLDER = re.compile(r"(?:^|/)licen[cs]es/", re.I)
#: Projects that implement a protocol keep copies of its standards, which are long and not their
#: own.
_IETF_HEADER = re.compile(
    r"^(?:Network Working Group|Request for Comments: \d|Internet[- ]Draft {3})", re.I | re.M
)
_HEADER_CHARACTERS = 1_000
_GENERIC_WORDS = re.compile(
    r"\b(?:m?adr|architect\w+|decision|record|post|mortem|postmortem|incident|report|rfc|design"
    r"|doc|proposal|the|an?|my|x+|n+|y+|mm|dd)\b"
)
_PLACEHOLDER_TITLE = re.compile(
    r"(?:\{.*\}|<.*>)|\[?(?:short |descriptive |your |insert )*(?:title|name)(?: of .*| here"
    r"| goes here)?\]?"
    r"|.*\b(?:N{3,4}|X{3,4}|YYYY)\b.*\b[Tt]itle\b.*",
    re.I,
)


def accepts(path: PurePosixPath) -> bool:
    return markup.is_document(path) and not conventions.accepts(path)


def read(file: SourceFile) -> Reading:
    if exclusions.is_test_data(str(file.path)):
        return Reading(passed_over=exclusions.TEST_DATA)
    if item := doorstop.read_markdown(file):
        return item
    is_boilerplate = _BOILERPLATE_NAME.fullmatch(file.path.stem) or _BOILERPLATE_FOLDER.search(
        str(file.path)
    )
    if is_boilerplate:
        return Reading(passed_over="licence or the like")
    if _IETF_HEADER.search(file.text[:_HEADER_CHARACTERS]):
        return Reading(passed_over=exclusions.VENDORED)
    document = parse(conventions.without_own_block(file))
    if not re.search(r"\w", document.text):
        return Reading(passed_over="empty")
    if subjects.is_changelog(file.path, document.stem):
        return facts.read_changelog(document)
    return Reading(passed_over="template") if _is_template(document) else _read_by_content(document)


def _read_by_content(document: Document) -> Reading:
    # A post-mortem may list decisions too, but only a real decision record has a number.
    is_decision = decisions.is_decision_record(document)
    if not (is_decision and number_of(document) is not None) and postmortems.is_postmortem(
        document
    ):
        return postmortems.read_postmortem(document)
    if is_decision:
        return decisions.read_decision_record(document)
    if requirements := specifications.read(document):
        return requirements
    if _is_index(document):
        return Reading(passed_over=INDEX)
    if facts.is_design_document(document):
        return facts.read_design_document(document)
    if not subjects.is_prose(document.file.path, document.file.text):
        return Reading(passed_over="text that is not prose")
    return facts.read_document(document, *subjects.genre_of(document.file.first_path))


def is_plain(reading: Reading) -> bool:
    """Whether the document is of no special sort. In a vault, such a one is read as a page."""
    genres = {draft.attributes.get("genre") for draft in reading.drafts}
    return reading.passed_over == INDEX or bool(genres - {None, "changelog", "readme", "design"})


def _is_template(document: Document) -> bool:
    """Whether the document is a template. A decision about templates is not: its name says more."""
    name = name_of(document)
    is_entry = number_of(document) or without_dates(name) != name
    names = (normalise_label(re.sub(r"^.*?\d+", "", name)), normalise_label(title_of(document)))
    if any(_GENERIC_WORDS.sub("", subject).split() == ["template"] for subject in names):
        return True
    in_name = re.search(
        r"(?:^|[-_. ])template$|^_?template[-_.]|(?:adr|mortem)[-_]template", name, re.I
    )
    in_folder = re.search(r"(?:^|[/_.])templates?$", str(document.file.path.parent), re.I)
    if not is_entry and (in_name or (in_folder and name.lower() != "readme")):
        return True
    if _PLACEHOLDER_TITLE.fullmatch(title_of(document)):
        return True
    undated = any("yyyy" in text.lower() for text in document.values_of("date"))
    undecided = any(map(status.lists_choices, document.values_of(status.LABEL)))
    written = sum(bool(section.text.strip()) for section in document.body)
    blank = len(document.body) >= _FORM_HEADINGS and not written and "```" not in document.text
    return blank or (undated and (undecided or not is_entry))


def _is_index(document: Document) -> bool:
    lines = [line for line in document.prose.split("\n") if line.strip()]
    entries = [
        line
        for line in lines
        if links.LINK.search(line) and re.match(r"\s*(?:[-*+|\[]|\d+\.)", line) and "![" not in line
    ]
    other_words = sum(len(line.split()) for line in lines) - sum(len(e.split()) for e in entries)
    return (
        len(entries) >= _INDEX_LINKS and other_words < _INDEX_WORDS and "```" not in document.text
    )


READER = Reader("documents", accepts, read)
