"""How notes, links, revisions and findings read in a terminal."""

from collections.abc import Iterable, Mapping

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from fourfold.model.records import Finding, Link, Note, Revision
from fourfold.model.replies import Brief
from fourfold.model.vocabulary import PAST
from fourfold_services.cli.terminal import address, line
from fourfold_services.format import wording
from fourfold_services.format.wording import short_id, short_ref

Named = Brief | Note
Names = Mapping[str, Named]


def indent(*rows: RenderableType) -> RenderableType:
    return Padding(Group(*rows), (0, 0, 0, 2), expand=False)


def section(heading: str, rows: Iterable[RenderableType]) -> list[RenderableType]:
    """The rows under a heading, or nothing if there are no rows."""
    listed = list(rows)
    return [Text(), Text(heading, "bold underline"), *listed] if listed else []


def title(note: Named) -> Text:
    return line(note.title, "strike" if note.status in PAST else "bold")


def facts(note: Named) -> Text:
    """One line with the note's kind, ref, date, status, path and id."""
    ref = short_ref(note)
    status = note.status.upper() if note.status in PAST else note.status
    if note.superseded_by:
        status += f" by {', '.join(map(short_id, note.superseded_by))}"
    parts = [
        line(f"{note.kind} {ref}" if ref else note.kind, "cyan"),
        line("" if isinstance(note, Brief) and note.is_undated else note.at.date().isoformat()),
        line("" if status == "active" else status, "red" if note.status in PAST else "green"),
        line(_place(note)),
        line(f"by {note.author}" if isinstance(note, Brief) and note.author else ""),
        # A commit goes by its sha. A second run of hex digits would be taken for one.
        line("" if note.kind == "commit" and ref else f"note {short_id(note.id)}", "dim"),
    ]
    return Text(" · ").join(filter(None, parts))


def _place(note: Named) -> str:
    if note.path and isinstance(note, Brief) and note.lines:
        return f"{note.path}:" + "-".join(map(str, dict.fromkeys(note.lines)))
    return note.path if note.path and note.path != note.title else ""


def body(note: Brief) -> list[Text]:
    passage = [line(f"“{note.passage}”", "italic")] if note.passage else []
    caveats = [line(f"! {caveat}", "yellow") for caveat in note.caveats]
    return [facts(note), *passage, *caveats, *([address(note.url)] if note.url else [])]


def brief(note: Brief) -> RenderableType:
    return Group(title(note), indent(*body(note)))


def relation(link: Link, seen_from: str) -> Text:
    colour = "red" if link.type == "conflicts_with" else "magenta"
    return Text(f"{wording.relation(link, seen_from)}: ", colour)


def evidence(link: Link) -> Text:
    return line(f"evidence: {link.reason}", "dim")


def mention(id: str, names: Names) -> Text:
    """A note's title, kind and short id; only the id if the note is not among `names`."""
    if (note := names.get(id)) is None:
        return Text(f"note {short_id(id)}")
    name = (note.kind == "commit" and short_ref(note)) or short_id(id)
    return Text.assemble(title(note), " ", line(f"({note.kind}, {name})", "dim"))


def link(link: Link, seen_from: str, names: Names) -> RenderableType:
    heading = Text.assemble(relation(link, seen_from), mention(link.other(seen_from), names))
    if link.origin in ("local", "llm"):
        heading.append(f" · {link.confidence:.0%} sure", "dim")
    return Group(heading, indent(evidence(link)))


def link_with_source(one: Link, names: Names) -> RenderableType:
    return Group(mention(one.source, names), indent(link(one, one.source, names)))


def revision(revision: Revision, names: Names) -> RenderableType:
    undone = " · UNDONE" if revision.undone else ""
    about = f"{revision.at.date()} · {revision.trigger} · by {revision.judge}{undone}"
    changes = {
        "status": revision.status,
        "gains": ", ".join(revision.keywords + revision.tags),
        "loses": ", ".join(revision.lost_keywords + revision.lost_tags),
        "sets": "; ".join(
            f"{name} to {', '.join(map(str, value)) if isinstance(value, list) else value}"
            for name, value in revision.attributes.items()
        ),
    }
    rows = [line(f"{about} · revision {short_id(revision.id)}", "dim")]
    rows += [line(revision.context, "yellow" if revision.caveat else "")] * bool(revision.context)
    rows += [line(f"{label}: {change}") for label, change in changes.items() if change]
    rows += [Text.assemble("evidence: ", mention(id, names)) for id in revision.evidence]
    return Group(mention(revision.note, names), indent(*rows))


def finding(finding: Finding, names: Names) -> RenderableType:
    label = (finding.type.replace("_", " ").upper(), "bold red" if finding.state == "open" else "")
    about = f" {finding.state} · {finding.since.date()} · finding {short_id(finding.id)}"
    rows = [line(finding.sentence), Text.assemble("about: ", mention(finding.note, names))]
    rows += [Text.assemble("against: ", mention(id, names)) for id in finding.against]
    return Group(Text.assemble(label, (about, "dim")), indent(*rows))
