"""Converts reStructuredText, AsciiDoc and plain text to just enough Markdown for one parser to
read.
"""

import re
from collections.abc import Callable
from pathlib import PurePosixPath

from fourfold_services.sources.code.languages import language_of
from fourfold_services.sources.config.formats import format_of

_ERB = re.compile(r"<%(?:(?!<%).)*?%>", re.S)
_MDX = re.compile(r"^import\s.*\sfrom\s+['\"].*\n?|\{/\*(?s:(?!\{/\*).)*?\*/\}", re.M)
_ADORNMENT = re.compile(r"""([=\-~^"'`#*+_:.])\1{2,}""")
_WITHOUT_SUFFIX = frozenset(
    {"readme", "design", "architecture", "changelog", "changes", "history", "news", "install"}
    | {"hacking", "contributing", "todo", "faq", "upgrading", "security", "bugs", "notes"}
)


def _from_rst(text: str) -> str:
    text = _convert_headings(text)
    indented = r"(?:\n(?:[ \t]*\n)*[ \t]+\S.*)*"
    # A comment is a `..` that opens no directive, target, footnote or substitution.
    text = re.sub(rf"^\.\.(?: (?![\w:-]+::|[_\[|]).*)?${indented}", "", text, flags=re.M)
    text = re.sub(
        rf"^(\.\. (?:code|code-block|sourcecode)::.*|(?!\.\. ).*::)$({indented})",
        lambda m: (
            f"{'' if m[1].startswith('..') else m[1][:-1]}\n\n```{m[2]}\n```" if m[2] else m[0]
        ),
        text,
        flags=re.M,
    )
    text = re.sub(r"^\.\. _`?([^:`\n]+)`?: +(\S+)$", r"\n[\1]: \2", text, flags=re.M)
    machinery = r"contents|sectnum|toctree|(?:literal|md)?include|image|auto\w+"
    text = re.sub(rf"^\.\. (?:_.*:$|(?:{machinery})::.*{indented})", "", text, flags=re.M)
    text = re.sub(
        rf"^\.\. (note|warning|important|attention|caution)::(.*{indented})",
        lambda m: f"{m[1].capitalize()}:" + re.sub(r"\n[ \t]+", "\n", m[2]),
        text,
        flags=re.M,
    )
    text = re.sub(r"(?::doc:)?`([^`<]+?)\s<([^`<>\s]+)>`_{0,2}", r"[\1](\2)", text)
    text = re.sub(r":(?:issue|pr|pull|gh):`#?(\d+)`", r"#\1", text)
    text = re.sub(r":doc:`([^`\s]+)`", r"[\1](\1)", text)
    text = re.sub(r"(?<![\w`])`([^`\n]+)`_\b", r"[\1]", text)
    return re.sub(r"^ {0,3}:([\w -]+):(?=\s)", r"\1:", text, flags=re.M)


def _convert_headings(text: str) -> str:
    """Convert underlined titles. A style's level is the order in which it first appears."""
    styles: list[tuple[str, bool]] = []
    out: list[str] = []
    for line in text.split("\n"):
        title = out[-1].strip() if out else ""
        is_rule = _ADORNMENT.fullmatch(line.rstrip())
        overlined = len(out) > 1 and out[-2].rstrip() == line.rstrip()
        alone = overlined or len(out) < 2 or not out[-2].strip() or out[-2].startswith(("#", ".."))
        if not (is_rule and alone and re.search(r"\w", title)) or title.startswith("# "):
            out.append(line)
            continue
        if (style := (line[0], overlined)) not in styles:
            styles.append(style)
        out[-2 if overlined else -1 :] = [f"{'#' * min(styles.index(style) + 1, 6)} {title}"]
    return "\n".join(out)


def _marked_headings(marks: str, text: str) -> str:
    """Convert headings whose level is the number of marks before them."""
    return re.sub(marks, lambda found: f"{'#' * len(found[1])} ", text, flags=re.M)


def _from_plain(text: str) -> str:
    if re.search(r"^#{1,3} \w", text, re.M):
        return text
    lone_words = r"(?<=\n\n)((?:[A-Z][a-z]+(?: [A-Za-z]+){0,3}(?=:)|[A-Z]{4,}(?: [A-Z]+){0,3})):?$"
    text = re.sub(lone_words, r"## \1", _from_rst(text), flags=re.M)
    return re.sub(r"\A\s*(?![^\n]*:\s)(\w[^\n]{0,100}[^.\n])(?=\n\n)", r"# \1", text, count=1)


def _from_asciidoc(text: str) -> str:
    text = re.sub(r"^/{4,}\n.*?^/{4,}$", "", text, flags=re.M | re.S)
    pieces = re.split(r"^(-{4,}|\.{4,}|```)(?:(?<=`)\w+)?\n(.*?)^\1$", text, flags=re.M | re.S)
    values = dict(re.findall(r"^:([\w-]+): +(.+)$", "".join(pieces[::3]), re.M))
    pieces[::3] = [_asciidoc_prose(piece, values) for piece in pieces[::3]]
    pieces[1::3] = ["```\n"] * len(pieces[1::3])
    pieces[2::3] = [f"{code}```" for code in pieces[2::3]]
    # The revision line, under the title and the author, carries the date.
    revision = r"\A(\s*# .*\n.+\n)(?:v?\d[\w.]*, *)?(?=\d+[-./ ]|\w+ \d+,)"
    return re.sub(revision, r"\1Date: ", "".join(pieces))


def _asciidoc_prose(text: str, values: dict[str, str]) -> str:
    text = re.sub(r"^(?://.*|\[.*\]|[=*_+]{4,}|\|===)$\n?", "", text, flags=re.M)
    text = re.sub(r"\{([\w-]+)\}", lambda name: values.get(name[1], name[0]), text)
    text = re.sub(r"^:(?:rev)?(status|date|supersede[\w-]+|severity): ", r"\1: ", text, flags=re.M)
    text = re.sub(r"^:[\w!-]+:.*\n?", "", text, flags=re.M)
    text = _marked_headings(r"^(={1,6}) ", text)
    text = re.sub(r"^(\w[\w ]*)::(?=\s)", r"\1:", text, flags=re.M)
    text = re.sub(r"<<([^,<>\s]+\.adoc)[^,<>]*,?([^<>]*)>>", r"[\2](\1)", text)
    return re.sub(r"(?:xref:|link:|(?=https?://))([^\s\[]+)\[([^\]\n]*)\]", r"[\2](\1)", text)


_CONVERTERS: dict[str, Callable[[str], str]] = {
    ".html.md.erb": lambda text: _ERB.sub("", text),
    ".md.erb": lambda text: _ERB.sub("", text),
    ".html.md": str,
    ".md": str,
    ".markdown": str,
    ".mdx": lambda text: _MDX.sub("", text),
    ".rst": _from_rst,
    ".adoc": _from_asciidoc,
    ".asciidoc": _from_asciidoc,
    ".txt": _from_plain,
    ".rest": _from_rst,
    ".mdown": str,
    ".mkd": str,
    ".rdoc": lambda text: _marked_headings(r"^(={1,6}) ", text),
    ".org": lambda text: _marked_headings(r"^(\*{1,6}) ", text),
    ".pod": lambda text: re.sub(r"^=head([1-4])", lambda m: "#" * int(m[1]), text, flags=re.M),
}


def suffix_of(path: PurePosixPath) -> str:
    """Return the whole suffix that marks a document, such as `.html.md.erb`, or "" if it
    has none.
    """
    name = path.name.lower()
    return next((suffix for suffix in _CONVERTERS if name.endswith(suffix)), "")


def is_document(path: PurePosixPath) -> bool:
    if (suffix := suffix_of(path)) == ".txt":
        return not (format_of(path) or language_of(path))
    return bool(suffix) or path.name.lower() in _WITHOUT_SUFFIX


def to_markdown(path: PurePosixPath, text: str) -> str:
    return _CONVERTERS.get(suffix_of(path), _from_plain)(text)
