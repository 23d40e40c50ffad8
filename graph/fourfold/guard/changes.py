"""What bears on the files of a change. It follows stored links alone, so it needs no model."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

from fourfold.graph.view import View
from fourfold.model.changes import ChangedFile, Checked, RelevantFinding, RelevantNote, TouchedFile
from fourfold.model.kinds import KINDS
from fourfold.model.records import Finding, Note
from fourfold.retrieval.scoring import brief
from fourfold.rules.findings.detectors import DETECTORS
from fourfold.schema.domains.declaration import MUTED_TAGS
from fourfold.schema.keys import attribute_key, cites_key, is_key, touches_key
from fourfold.schema.link_types import LINKS
from fourfold.stores.interface import ALL, Filter

#: A commit or a note that names more files than this says little of any one of them.
_SWEEPING = 30
#: The newest notes that are read for each file, and for each domain's rules on folders.
_HISTORY, _RULES_READ = 100, 1_000
_REASONS = KINDS.names(lambda kind: kind.is_reason)
_RULES = KINDS.names(lambda kind: kind.is_rule)
#: What is left of a note's weight for one that it links to, and for a file's past commits.
_HOP = 0.8


def check(view: View, files: Sequence[ChangedFile], repo: str | None, limit: int) -> Checked:
    reach = _Reach(view, files, repo)
    reach.start()
    reach.follow()
    notes = view.notes(reach.ways)
    listed = [
        note
        for note in notes.values()
        if (note.kind in _REASONS and (note.current or note.status == "superseded"))
        or (note.current and (note.kind in _RULES or note.caveats))
    ]
    listed.sort(key=lambda note: (not note.current, -reach.weight(note.id), note.id))
    concerns = [reach.concern(f) for f in view.findings(notes) if f.state == "open"]
    known = view.lookup([attribute_key("repo", repo)], 1) if repo else None
    unknown = f"No note comes from {repo}: ingest it, or check that its remote has the same name."
    return Checked(
        notes=tuple(reach.bearer(note) for note in listed[:limit]),
        more=max(0, len(listed) - limit),
        findings=tuple(sorted(concerns, key=lambda c: (not c.touches, c.type, c.id))),
        notices=(unknown,) if known == {} and not view.scope.partial else (),
    )


class _Reach:
    def __init__(self, view: View, files: Sequence[ChangedFile], repo: str | None) -> None:
        self._view, self._repo = view, repo
        self._files = {f.former: f for f in files if f.former} | {f.path: f for f in files}
        self.ways: dict[str, dict[str, tuple[float, str]]] = defaultdict(dict)
        """For each note and changed file, the weight and the words of the best way between them."""
        self._own: dict[str, list[ChangedFile]] = defaultdict(list)
        """The changed files that a note was read from, or that a commit wrote."""
        self._residents: dict[str, set[str]] = defaultdict(set)

    def start(self) -> None:
        view = self._view
        for name, file in self._files.items():
            exact, touching, citing = is_key(f"file:/{name}"), touches_key(name), _citing(name)
            found = view.lookup([touching, citing], _HISTORY)
            found |= view.lookup([exact], ALL)
            for note in self._here(found.get(exact, [])):
                self._own[note.id].append(file)
                self._residents[file.path] |= {note.id} if note.current else set()
                self._put(note, file.path, 1, f"read from {name}")
            for note in self._here(found.get(touching, [])):
                self._touching(note, name, file)
            for note in self._here(found.get(citing, [])):
                if note.kind in _REASONS + _RULES:
                    self._put(note, file.path, 1, f"names {name}")
        self._folders()

    def follow(self) -> None:
        """From the code to its reasons, from a decision to its requirements, and to successors."""
        view = self._view
        starts = view.notes(self.ways)
        self._spread([n for n in starts.values() if n.kind not in _REASONS + _RULES], _REASONS)
        self._spread([n for n in starts.values() if n.kind == "requirement"], ("decision",))
        waiting = list(view.notes(self.ways).values())
        while waiting:
            old = waiting.pop()
            for new in view.notes(old.superseded_by if old.kind in _REASONS else ()).values():
                waiting += [] if new.id in self.ways else [new]
                self._pass(old, new, 1, f"supersedes {old.name}")
        decisions = [n for n in view.notes(self.ways).values() if n.kind == "decision"]
        self._spread([note for note in decisions if note.current], ("requirement",))

    def weight(self, id: str) -> float:
        return sum(weight for weight, _ in self.ways[id].values())

    def bearer(self, note: Note) -> RelevantNote:
        ways = self.ways[note.id]
        paths = sorted(ways, key=lambda path: (-ways[path][0], path))
        return RelevantNote(**dict(brief(note)), files=tuple(paths), reason=ways[paths[0]][1])

    def concern(self, finding: Finding) -> RelevantFinding:
        notes = self._view.notes((finding.note, *finding.against)).values()
        touches = [
            TouchedFile(path=file.path, part=self._part(note, file))
            for note in notes
            for file in self._own.get(note.id, ())
            # To delete what a finding rests on is to mend it, unless the deletion is its cause.
            if not (file.deleted and note.current)
        ]
        files = {path for note in notes for path in self.ways.get(note.id, ())}
        newer = [n.ref for n in notes if n.ref and n.id in finding.against]
        return RelevantFinding(
            successors=tuple(newer) if DETECTORS[finding.type].against_successors else (),
            **dict(finding),
            files=tuple(sorted(files)),
            touches=tuple(dict.fromkeys(touches)),
        )

    def _part(self, note: Note, file: ChangedFile) -> str | None:
        several = note.path and self._residents[file.path] - {note.id}
        return f"{note.title}\n{note.content}" if several and not file.deleted else None

    def _touching(self, note: Note, name: str, file: ChangedFile) -> None:
        paths = note.strings("paths")
        if name not in paths or len(paths) > _SWEEPING or note.id in self._residents[file.path]:
            return
        if note.kind != "commit":
            self._put(note, file.path, 1, f"concerns {name}")
        elif note.current and MUTED_TAGS.isdisjoint(note.tags):
            self._own[note.id].append(file)
            self._put(note, file.path, _HOP, f"changed {name}")

    def _folders(self) -> None:
        view, below = self._view, defaultdict(list)
        for name, file in self._files.items():
            for parent in PurePosixPath(name).parents[:-1]:
                below[str(parent)].append(file.path)
        for domain in view.scope.domains:
            where = view.narrowed(Filter(domain, _REASONS + _RULES))
            for note in self._here(view.newest(where, _RULES_READ)):
                for folder in (path.rstrip("/") for path in note.strings("paths")):
                    for path in below.get(folder, ()):
                        self._put(note, path, _HOP, f"concerns {folder}/")

    def _spread(self, notes: list[Note], kinds: tuple[str, ...]) -> None:
        origins = {note.id: note for note in notes}
        for link in self._view.links(origins):
            if link.state == "accepted" and LINKS[link.type].leads_to_reasons:
                for end in link.ends & origins.keys():
                    other = self._view.note(link.other(end))
                    if other and other.kind in kinds:
                        said = f"linked to {origins[end].name}: {link.reason}"
                        self._pass(origins[end], other, _HOP * link.confidence, said)

    def _pass(self, origin: Note, note: Note, share: float, said: str) -> None:
        for path, (weight, _) in list(self.ways[origin.id].items()):
            self._put(note, path, weight * share, said)

    def _put(self, note: Note, path: str, weight: float, said: str) -> None:
        if weight > self.ways[note.id].get(path, (-1, ""))[0]:
            self.ways[note.id][path] = weight, said

    def _here(self, ids: Iterable[str]) -> list[Note]:
        """A path means another file in another repository."""
        notes = self._view.notes(ids).values()
        return [
            note for note in notes if note.repo == self._repo or None in (note.repo, self._repo)
        ]


def _citing(path: str) -> str:
    return cites_key(f"file:/{path}")
