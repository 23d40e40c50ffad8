"""An answer as a Mermaid flowchart, for a pull request or a document."""

import re

from fourfold.model.records import Link
from fourfold.model.replies import Answer, Brief
from fourfold.model.vocabulary import PAST, DomainName
from fourfold.text.pieces import clip
from fourfold_services.format.wording import short_ref

_LANES: tuple[DomainName, ...] = ("requirements", "architecture", "code", "infrastructure")
#: Mermaid reads quotes, HTML, Markdown, `$$`, `%%`, `fa:` and its own entities inside a label, and
#: a backtick could end the fence around it. So all but plain prose is spelled as an entity.
_NOT_PROSE = re.compile(r"[^\w ,./?!'()+·…“”’-]|(?<![^\W_])_|_(?![^\W_])")  # noqa: RUF001
_MAX_TITLE, _MAX_SENTENCE = 90, 160
#: Strokes only, so that the text keeps the colours of a light or dark page.
_CLASSES = {
    "past": "stroke-dasharray:4 3,opacity:0.6",
    "caveat": "stroke:#d97706,stroke-width:2px",
    "finding": "stroke:#dc2626,stroke-width:2px",
}


def mermaid(answer: Answer) -> str:
    """The diagram's source, without a code fence or a final newline."""
    names = {note.id: f"n{number}" for number, note in enumerate(answer.notes)}
    rows = [] if names else ['nothing["Nothing relevant is known."]']
    for lane in _LANES:
        if notes := [note for note in answer.notes if note.domain == lane]:
            nodes = (f"  {names[note.id]}{_node(note)}" for note in notes)
            rows += [f'subgraph {lane}["{lane.capitalize()}"]', *nodes, "end"]
    rows += [
        f'{names[link.source]} {_arrow(link)}|"{_label(link)}"| {names[link.target]}'
        for link in answer.links
        if link.state != "rejected" and link.ends <= names.keys()
    ]
    for number, finding in enumerate(answer.findings):
        sentence = f"{finding.type.replace('_', ' ').capitalize()}: {finding.sentence}"
        rows.append(f'f{number}["{_escape(sentence, _MAX_SENTENCE)}"]:::finding')
        rows += [f"f{number} -.- {names[id]}" for id in (finding.note,) if id in names]
    used = [name for name in _CLASSES if any(row.endswith(f":::{name}") for row in rows)]
    rows += [f"classDef {name} {_CLASSES[name]}" for name in used]
    return "\n".join(["flowchart LR", *(f"  {row}" for row in rows)])


def _node(note: Brief) -> str:
    ref = short_ref(note)
    status = note.status if note.status in PAST or note.status == "proposed" else None
    facts = " · ".join(filter(None, [note.kind, ref, note.at.date().isoformat(), status]))
    lines = [_escape(note.title, _MAX_TITLE), _escape(facts, _MAX_TITLE)]
    lines += [_escape(caveat, _MAX_SENTENCE) for caveat in note.caveats[-1:]]
    style = ":::past" if note.status in PAST else ":::caveat" if note.caveats else ""
    return f'["{"<br/>".join(lines)}"]{style}'


def _arrow(link: Link) -> str:
    if link.state == "proposed":
        return "-.->"
    return "==>" if link.type == "conflicts_with" else "-->"


def _label(link: Link) -> str:
    return link.type.replace("_", " ") + ("?" if link.state == "proposed" else "")


def _escape(text: str, most: int) -> str:
    shown = "".join(c if c.isprintable() else " " for c in clip(text, most))
    return _NOT_PROSE.sub(lambda found: f"#{ord(found[0])};", " ".join(shown.split()))
