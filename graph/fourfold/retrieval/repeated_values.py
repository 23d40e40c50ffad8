"""Finds the places that state a figure which a task is about to change."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from fourfold.graph.view import View
from fourfold.model.records import Note
from fourfold.model.source_lines import has_lines, lines_of
from fourfold.retrieval.query import Query
from fourfold.retrieval.scoring import term_weights
from fourfold.stores.records import Filter
from fourfold.text.words import terms

#: A figure or a version. One digit alone is in too many places to mean anything.
_FIGURE = re.compile(r"(?<![\w.#/-])v?(\d+(?:\.\d+)+|\d{2,})(?![\d/-]|\.\d)")
_SETTING = re.compile(r"(?P<name>[\w.-]+)[\"']?\s*[:=]+\s*[\"']?(?P<value>\S+)")
_NEW_VALUE = re.compile(r"\bto\s+$")
#: How many notes of each domain are searched for a figure, and how many places are named.
_CANDIDATES, _MOST_PLACES = 30, 6
_MOST_FIGURES = 2
#: A line states the same thing if it and its heading have this share of the task's words.
_SAME_SUBJECT = 0.2


@dataclass(frozen=True, slots=True)
class RepeatedValue:
    figure: str
    places: tuple[str, ...]
    """Each is `path:line`."""


def repeated_values(view: View, query: Query, files: Sequence[Note]) -> list[RepeatedValue]:
    """Return the figures that the task changes, where more than one place states them.

    Such a figure is named in the task, or is the value of the setting that it names in `files`.
    """
    weights = {t: w for t, w in term_weights(query).items() if not t[0].isdigit()}
    total = sum(weights.values())
    weights = {term: weight / total for term, weight in weights.items()}
    figures = [
        match[1]
        for match in _FIGURE.finditer(query.text)
        if not _NEW_VALUE.search(query.text, 0, match.start())
    ] or _present_values(files, weights)
    found = []
    for figure in list(dict.fromkeys(figures))[:_MOST_FIGURES]:
        stems = [[*terms(figure), *weights]]
        wheres = (view.limit_to_scope(Filter(domain)) for domain in view.scope.domains)
        ids = [id for where in wheres for id in view.matching(where, stems, _CANDIDATES)[0]]
        notes = view.notes([*(file.id for file in files), *ids]).values()
        stating = sorted(
            (
                place
                for note in notes
                if _is_present(note)
                for place in _places(note, figure, weights)
            ),
            key=lambda place: -place[0],
        )
        if len(places := tuple(dict.fromkeys(where for _, where in stating))) > 1:
            found.append(RepeatedValue(figure, places[:_MOST_PLACES]))
    return found


def _is_present(note: Note) -> bool:
    """Return whether a note is a file that says how things are, and not how they once were."""
    past = note.kind == "incident" or note.attributes.get("genre") == "changelog"
    return note.current and has_lines(note) and not past


def _present_values(files: Sequence[Note], weights: Mapping[str, float]) -> list[str]:
    """Return the figure of the setting whose name has most of the task's words."""
    settings = [
        (_share(setting["name"], weights), figure[1])
        for file in files
        for setting in _SETTING.finditer(file.content)
        if (figure := _FIGURE.match(setting["value"]))
    ]
    share, value = max(settings, key=lambda setting: setting[0], default=(0, ""))
    return [value] if share >= _SAME_SUBJECT else []


def _places(note: Note, figure: str, weights: Mapping[str, float]) -> Iterator[tuple[float, str]]:
    content = note.content
    for match in _FIGURE.finditer(content) if figure in content else ():
        if match[1] == figure and (lines := lines_of(note, *match.span())):
            share = _share(_subject_at(content, match.start()), weights)
            if share >= _SAME_SUBJECT:
                yield share, f"{note.path}:{lines[0]}"


def _subject_at(content: str, position: int) -> str:
    """Return a position's line with its heading, and with the line above if it is wrapped prose."""
    *above, start = content[:position].rsplit("\n", 2)
    line = start + content[position:].partition("\n")[0]
    heading = content[content.rfind("\n#", 0, position) + 1 :].partition("\n")[0]
    return " ".join([heading, *([] if _SETTING.search(line) else above[-1:]), line])


def _share(text: str, weights: Mapping[str, float]) -> float:
    return sum(weights.get(term, 0) for term in set(terms(text)))
