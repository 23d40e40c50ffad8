"""Parses a document into its title, sections and labelled values."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from markdown_it import MarkdownIt

from fourfold_services.sources import yaml_loading
from fourfold_services.sources.documents.fields import Field, fields_in, normalise_label
from fourfold_services.sources.documents.markup import suffix_of, to_markdown
from fourfold_services.sources.files import SourceFile

FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+)[ \t]*\n(.*?)^(?:\1|\.\.\.)[ \t]*$", re.S | re.M)
_CODE_OR_COMMENT = re.compile(r"(`{1,20}+)[^`\n]++\1|(?P<comment><!--(?:(?!<!--).)*?-->)", re.S)
#: Headings that open a part of a document, and so are never its title.
_SECTION_HEADING = re.compile(
    r"status(?: \w+ed| draft)?|date|context(?: and problem statement)?|summary|decision|background"
    r"|table of contents"
)
#: Headings of sections that hold the document's own metadata.
_METADATA_HEADING = re.compile(
    r"meta ?data|meta|(?:\w+ )?(?:details|information|info)|header|status|summary"
)


@dataclass(frozen=True)
class Section:
    heading: str
    level: int
    """The text above the first heading has level 0."""
    text: str
    """The text up to the next heading, without code blocks."""

    @cached_property
    def label(self) -> str:
        return normalise_label(self.heading)

    @cached_property
    def fields(self) -> list[Field]:
        return fields_in(self.text)


@dataclass(frozen=True)
class Document:
    file: SourceFile
    title: str
    text: str
    """The whole text as Markdown, without front matter or comments."""
    front_matter: list[Field]
    head: list[Section]
    """The text above the first heading, and the text right below the title."""
    body: list[Section]
    link_targets: dict[str, str]
    """The definitions of `[label]` links, by upper-case label."""

    @cached_property
    def stem(self) -> str:
        name = self.file.path.name
        return name[: len(name) - len(suffix_of(self.file.path))]

    @cached_property
    def prose(self) -> str:
        return "\n\n".join(section.text for section in (*self.head, *self.body))

    @cached_property
    def labels(self) -> list[str]:
        """The labels of the headings, and the bold labels that some authors use as headings."""
        fields = (field for part in (*self.head, *self.body) for field in part.fields)
        return [s.label for s in self.body] + [field.label for field in fields if field.prominent]

    def values_of(self, label: str) -> Iterator[str]:
        """Yield the document's own values under a label that matches this pattern, most official
        first.
        """
        fields = self.front_matter + [field for part in self.head for field in part.fields]
        yield from (f.value for f in fields if re.fullmatch(label, f.label) and f.value)
        for index, section in enumerate(self.body):
            name, _, value = section.heading.partition(":")
            # In a deeper section, a status belongs to an option or a task.
            is_top = index < 2 or section.level <= max(2, min(s.level for s in self.body[:3]))
            if is_top and re.fullmatch(label, normalise_label(name)):
                yield f"{value}\n{section.text}".strip()
            elif is_top and _METADATA_HEADING.fullmatch(section.label):
                yield from (f.value for f in section.fields if re.fullmatch(label, f.label))

    def sections_under(self, label: str) -> Iterator[list[Section]]:
        """Yield each section whose label matches this pattern, together with its subsections."""
        for index, section in enumerate(self.body):
            if re.fullmatch(label, section.label):
                later = range(index + 1, len(self.body))
                end = next((i for i in later if self.body[i].level <= section.level), None)
                yield self.body[index:end]


def parse(file: SourceFile) -> Document:
    front = FRONT_MATTER.match(file.text)
    front_matter = _front_matter(front[2]) if front else []
    text = file.text[front.end() :] if front and front_matter else file.text
    text = _without_comments(to_markdown(file.path, text.replace("\xa0", " "))).strip("\n")
    sections, link_targets = _sections(text)
    title = next((field.value for field in front_matter if field.label == "title"), "")
    split = 1
    if len(sections) > 1 and _is_title(sections[1], title):
        title, split = sections[1].heading, 2
    title = title or next((f.value for f in sections[0].fields if f.label == "title"), "")
    head, body = sections[:split], sections[split:]
    return Document(file, plain_text(title), text, front_matter, head, body, link_targets)


def plain_text(text: str) -> str:
    """Return the words of a piece of Markdown on one line, without markup."""
    text = re.sub(
        r"!\[[^\[\]]*\]\([^()]*\)|</?(?:a|b|i|p|br|img|em|strong|span|div)\b[^<>]*>", "", text
    )
    text = re.sub(r"\[([^\[\]]*)\](?:\([^()]*\)|\[[^\[\]]*\])", r"\1", text)
    return " ".join(re.sub(r"\*\*|`|\\(?=\W)|\{#[\w-]+\}", "", text).split())


def _is_title(first: Section, stated_title: str) -> bool:
    return (first.level == 1 or not stated_title) and not _SECTION_HEADING.fullmatch(first.label)


@cache
def markdown_parser() -> MarkdownIt:
    # Only blocks matter here, and parsing what is inside them would take most of the time.
    return MarkdownIt("commonmark").disable(["inline", "text_join"])


def _front_matter(source: str) -> list[Field]:
    values = yaml_loading.load_untyped(
        source
        # Untyped, because YAML would read `0012` as an octal number.
    )
    if not isinstance(values, dict):
        # TOML, or YAML with a slip such as an unquoted colon.
        values = dict(re.findall(r"^([\w-]+) *[:=] *[\"']?(.*?)[\"']?$", source, re.M))
    fields = []
    for name, value in values.items():
        items = value if isinstance(value, list) else [value]
        label = normalise_label(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
        fields.append(Field(label, ", ".join(item for item in items if isinstance(item, str))))
    return fields


def _without_comments(text: str) -> str:
    """Remove HTML comments, except those inside a code sample."""
    if "<!--" not in text:
        return text
    lines = text.split("\n")
    for token in markdown_parser().parse(text):
        if token.type == "fence" and token.map:
            lines[slice(*token.map)] = [" " * len(line) for line in lines[slice(*token.map)]]
    comments = [m for m in _CODE_OR_COMMENT.finditer("\n".join(lines)) if m["comment"]]
    starts, ends = [0, *(m.end() for m in comments)], [*(m.start() for m in comments), len(text)]
    return "".join(text[start:end] for start, end in zip(starts, ends, strict=True))


def _sections(text: str) -> tuple[list[Section], dict[str, str]]:
    found: dict[str, Any] = {}
    tokens = markdown_parser().parse(text, found)
    lines = text.split("\n")
    headings = [("", 0, 0, 0)]
    for index, token in enumerate(tokens):
        start, end = token.map or (0, 0)
        if token.type in ("fence", "code_block"):
            lines[start:end] = [""] * (end - start)
        # A line of dashes right under `Status: accepted` makes a heading that its author never
        # meant.
        elif token.type == "heading_open" and token.level == 0:
            heading = tokens[index + 1].content
            if token.markup != "-" or not fields_in(heading):
                headings.append((heading, int(token.tag[1]), start, end))
    stops = [start for _, _, start, _ in headings[1:]] + [len(lines)]
    sections = [
        Section(heading, level, "\n".join(lines[end:stop]).strip("\n"))
        for (heading, level, _, end), stop in zip(headings, stops, strict=True)
    ]
    return sections, {label: link["href"] for label, link in found.get("references", {}).items()}
