"""An answer as trees: each note hangs from the one through which it is best reached."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from rich.console import Group, RenderableType
from rich.text import Text
from rich.tree import Tree

from fourfold.model.records import Link
from fourfold.model.replies import Answer, Brief
from fourfold_services.cli.views import notes_view


@dataclass
class Branch:
    note: Brief
    link: Link | None = None
    depth: int = 0
    branches: list["Branch"] = field(default_factory=list)


def spanning_trees(notes: Sequence[Brief], links: Sequence[Link]) -> list[Branch]:
    """One tree from the best note, then one from the best that it does not reach, and so on.

    An accepted link goes before a proposed one, then a short way before a long, then the surer.
    """
    waiting = {note.id: note for note in notes}
    rank = {id: place for place, id in enumerate(waiting)}
    placed: dict[str, Branch] = {}
    roots = []
    while waiting:
        ways = [
            (link, placed[end])
            for link in links
            for end in (link.source, link.target)
            if end in placed and link.other(end) in waiting and link.state != "rejected"
        ]
        if ways:
            link, parent = min(
                ways, key=lambda way: (way[0].state != "accepted", way[1].depth, -way[0].confidence)
            )
            branch = Branch(waiting.pop(link.other(parent.note.id)), link, parent.depth + 1)
            parent.branches.append(branch)
            parent.branches.sort(key=lambda sibling: rank[sibling.note.id])
        else:
            branch = Branch(waiting.pop(next(iter(waiting))))
            roots.append(branch)
        placed[branch.note.id] = branch
    return roots


def chain(answer: Answer) -> list[RenderableType]:
    names = {note.id: note for note in answer.notes}
    trees = [
        row for root in spanning_trees(answer.notes, answer.links) for row in (Text(), _tree(root))
    ]
    findings = [notes_view.finding(finding, names) for finding in answer.findings]
    return [*trees[1:], *notes_view.section("Findings", findings)]


def _tree(branch: Branch) -> Tree:
    heading, rows = notes_view.title(branch.note), notes_view.body(branch.note)
    if branch.link:
        parent = branch.link.other(branch.note.id)
        heading = Text.assemble(notes_view.relation(branch.link, parent), heading)
        rows.append(notes_view.evidence(branch.link))
    tree = Tree(Group(heading, *rows), guide_style="dim")
    tree.children = [_tree(child) for child in branch.branches]
    return tree
