"""An answer as trees, in which each note is a child of the note with the best link to it."""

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

    Of the links to a note, an accepted one is preferred, then the one nearest the root, then the
    most confident.
    """
    unplaced = {note.id: note for note in notes}
    rank = {id: position for position, id in enumerate(unplaced)}
    placed: dict[str, Branch] = {}
    roots = []
    while unplaced:
        candidates = [
            (link, placed[end])
            for link in links
            for end in (link.source, link.target)
            if end in placed and link.other(end) in unplaced and link.state != "rejected"
        ]
        if candidates:
            link, parent = min(
                candidates,
                key=lambda pair: (pair[0].state != "accepted", pair[1].depth, -pair[0].confidence),
            )
            branch = Branch(unplaced.pop(link.other(parent.note.id)), link, parent.depth + 1)
            parent.branches.append(branch)
            parent.branches.sort(key=lambda sibling: rank[sibling.note.id])
        else:
            branch = Branch(unplaced.pop(next(iter(unplaced))))
            roots.append(branch)
        placed[branch.note.id] = branch
    return roots


def chain(answer: Answer, known: notes_view.Names | None = None) -> list[RenderableType]:
    """`known` has the notes that a finding names, which may lie outside the answer."""
    names = {**(known or {}), **{note.id: note for note in answer.notes}}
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
