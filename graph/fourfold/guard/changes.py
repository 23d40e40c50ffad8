"""Finds the notes that concern changed files. It only follows stored links, so it needs no
model."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

from fourfold.graph.view import View
from fourfold.model.changes import ChangedFile, Checked, RelevantFinding, RelevantNote, TouchedFile
from fourfold.model.kinds import KINDS
from fourfold.model.records import Finding, Note
from fourfold.retrieval.briefs import brief
from fourfold.rules.findings.detectors import DETECTORS
from fourfold.schema.domains.declaration import MUTED_TAGS
from fourfold.schema.keys import attribute_key, cites_key, named_key, touches_key
from fourfold.schema.link_types import LINKS
from fourfold.stores.records import ALL, Filter

#: A commit or a note that names more files than this says little of any one of them.
_MOST_PATHS = 30
#: How many of the newest notes are read for each file, and for each domain's rules about folders.
_HISTORY, _RULES_READ = 100, 1_000
_REASONS = KINDS.names(lambda kind: kind.is_reason)
_RULES = KINDS.names(lambda kind: kind.is_rule)
#: Multiplies the weight at each link, and for a file's past commits.
_HOP_WEIGHT = 0.8


def check(view: View, files: Sequence[ChangedFile], repo: str | None, limit: int) -> Checked:
    """Return the decisions, requirements, rules and open findings that concern some changed
    files."""
    related = _RelatedNotes(view, files, repo)
    related.find_direct()
    related.follow_links()
    notes = view.notes(related.routes)
    listed = [
        note
        for note in notes.values()
        if (note.kind in _REASONS and (note.current or note.status == "superseded"))
        or (note.current and (note.kind in _RULES or note.caveats))
    ]
    listed.sort(key=lambda note: (not note.current, -related.weight(note.id), note.id))
    findings = [related.relevant_finding(f) for f in view.findings(notes) if f.state == "open"]
    known = view.lookup([attribute_key("repo", repo)], 1) if repo else None
    unknown = f"No note comes from {repo}: ingest it, or check that its remote has the same name."
    return Checked(
        notes=tuple(related.relevant_note(note) for note in listed[:limit]),
        more=max(0, len(listed) - limit),
        findings=tuple(sorted(findings, key=lambda c: (not c.touches, c.type, c.id))),
        notices=(unknown,) if known == {} and not view.scope.partial else (),
    )


class _RelatedNotes:
    """Collects the notes that can be reached from the changed files, each with a weight."""

    def __init__(self, view: View, files: Sequence[ChangedFile], repo: str | None) -> None:
        self._view, self._repo = view, repo
        self._files = {f.former: f for f in files if f.former} | {f.path: f for f in files}
        self.routes: dict[str, dict[str, tuple[float, str]]] = defaultdict(dict)
        """For each note and changed file, the weight and the reason of the best path between
        them."""
        self._own_files: dict[str, list[ChangedFile]] = defaultdict(list)
        """The changed files that a note was read from, or that a commit wrote."""
        self._notes_in_file: dict[str, set[str]] = defaultdict(set)

    def find_direct(self) -> None:
        """Find the notes that were read from the files, concern them or name them."""
        view = self._view
        for name, file in self._files.items():
            exact, touching, citing = (
                named_key(f"file:/{name}"),
                touches_key(name),
                _cites_file_key(name),
            )
            found = view.lookup([touching, citing], _HISTORY)
            found |= view.lookup([exact], ALL)
            for note in self._in_repository(found.get(exact, [])):
                self._own_files[note.id].append(file)
                self._notes_in_file[file.path] |= {note.id} if note.current else set()
                self._add_route(note, file.path, 1, f"read from {name}")
            for note in self._in_repository(found.get(touching, [])):
                self._add_touching(note, name, file)
            for note in self._in_repository(found.get(citing, [])):
                if note.kind in _REASONS + _RULES:
                    self._add_route(note, file.path, 1, f"names {name}")
        self._add_folder_rules()

    def follow_links(self) -> None:
        """Follow links from code to its reasons, between decisions and requirements, and to
        successors."""
        view = self._view
        starts = view.notes(self.routes)
        self._spread([n for n in starts.values() if n.kind not in _REASONS + _RULES], _REASONS)
        self._spread([n for n in starts.values() if n.kind == "requirement"], ("decision",))
        waiting = list(view.notes(self.routes).values())
        while waiting:
            old = waiting.pop()
            for new in view.notes(old.superseded_by if old.kind in _REASONS else ()).values():
                waiting += [] if new.id in self.routes else [new]
                self._pass_weight(old, new, 1, f"supersedes {old.name}")
        decisions = [n for n in view.notes(self.routes).values() if n.kind == "decision"]
        self._spread([note for note in decisions if note.current], ("requirement",))

    def weight(self, id: str) -> float:
        return sum(weight for weight, _ in self.routes[id].values())

    def relevant_note(self, note: Note) -> RelevantNote:
        routes = self.routes[note.id]
        paths = sorted(routes, key=lambda path: (-routes[path][0], path))
        return RelevantNote(**dict(brief(note)), files=tuple(paths), reason=routes[paths[0]][1])

    def relevant_finding(self, finding: Finding) -> RelevantFinding:
        notes = self._view.notes((finding.note, *finding.against)).values()
        touches = [
            TouchedFile(path=file.path, part=self._part_of_file(note, file))
            for note in notes
            for file in self._own_files.get(note.id, ())
            # Deleting a note's file fixes a finding, unless the deletion is what caused it.
            if not (file.deleted and note.current)
        ]
        files = {path for note in notes for path in self.routes.get(note.id, ())}
        newer = [n.ref for n in notes if n.ref and n.id in finding.against]
        return RelevantFinding(
            successors=tuple(newer) if DETECTORS[finding.type].against_successors else (),
            **dict(finding),
            files=tuple(sorted(files)),
            touches=tuple(dict.fromkeys(touches)),
        )

    def _part_of_file(self, note: Note, file: ChangedFile) -> str | None:
        several = note.path and self._notes_in_file[file.path] - {note.id}
        return f"{note.title}\n{note.content}" if several and not file.deleted else None

    def _add_touching(self, note: Note, name: str, file: ChangedFile) -> None:
        paths = note.strings("paths")
        if (
            name not in paths
            or len(paths) > _MOST_PATHS
            or note.id in self._notes_in_file[file.path]
        ):
            return
        if note.kind != "commit":
            self._add_route(note, file.path, 1, f"concerns {name}")
        elif note.current and MUTED_TAGS.isdisjoint(note.tags):
            self._own_files[note.id].append(file)
            self._add_route(note, file.path, _HOP_WEIGHT, f"changed {name}")

    def _add_folder_rules(self) -> None:
        view, below = self._view, defaultdict(list)
        for name, file in self._files.items():
            for parent in PurePosixPath(name).parents[:-1]:
                below[str(parent)].append(file.path)
        for domain in view.scope.domains:
            where = view.limit_to_scope(Filter(domain, _REASONS + _RULES))
            for note in self._in_repository(view.newest(where, _RULES_READ)):
                for folder in (path.rstrip("/") for path in note.strings("paths")):
                    for path in below.get(folder, ()):
                        self._add_route(note, path, _HOP_WEIGHT, f"concerns {folder}/")

    def _spread(self, notes: list[Note], kinds: tuple[str, ...]) -> None:
        origins = {note.id: note for note in notes}
        for link in self._view.links(origins):
            if link.state == "accepted" and LINKS[link.type].leads_to_reasons:
                for end in link.ends & origins.keys():
                    other = self._view.note(link.other(end))
                    if other and other.kind in kinds:
                        reason = f"linked to {origins[end].name}: {link.reason}"
                        self._pass_weight(
                            origins[end], other, _HOP_WEIGHT * link.confidence, reason
                        )

    def _pass_weight(self, origin: Note, note: Note, share: float, reason: str) -> None:
        for path, (weight, _) in list(self.routes[origin.id].items()):
            self._add_route(note, path, weight * share, reason)

    def _add_route(self, note: Note, path: str, weight: float, reason: str) -> None:
        if weight > self.routes[note.id].get(path, (-1, ""))[0]:
            self.routes[note.id][path] = weight, reason

    def _in_repository(self, ids: Iterable[str]) -> list[Note]:
        """Return those of the notes that may be in this repository, since paths are local to
        one."""
        notes = self._view.notes(ids).values()
        return [
            note for note in notes if note.repo == self._repo or None in (note.repo, self._repo)
        ]


def _cites_file_key(path: str) -> str:
    return cites_key(f"file:/{path}")
