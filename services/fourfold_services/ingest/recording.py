"""Writing the notes of files that have changed, and ending those that they no longer hold."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from pydantic import JsonValue

from fourfold import Draft, Memory
from fourfold.model.visibility import PLACEHOLDER
from fourfold_services.ingest import earlier, measuring, parts
from fourfold_services.ingest.bookmarks import Bookmarks, FileMark, MeasureMark
from fourfold_services.ingest.reader_registry import ReaderRegistry
from fourfold_services.ingest.report import ReportBuilder
from fourfold_services.ingest.survey import FoundFile
from fourfold_services.ingest.targets import Target
from fourfold_services.sources.files import Reading
from fourfold_services.sources.measures import Coverage, Ownership
from fourfold_services.sources.notes.vault import ORIGINAL

ECHO = "exported from a note that the store has, or has purged"


@dataclass
class ReadFile:
    file: FoundFile
    before: FileMark | None
    changed: datetime
    reading: Reading
    aliases: dict[str, str] = field(default_factory=dict)
    measured: dict[str, JsonValue] = field(default_factory=dict)


class Recorder:
    def __init__(
        self,
        memory: Memory,
        target: Target,
        tally: ReportBuilder,
        modules: Collection[str],
        equipment: ReaderRegistry,
    ) -> None:
        self._equipment = equipment
        self._memory = memory
        self._target = target
        self._tally = tally
        self._modules = modules
        self._issues: dict[str, Draft] = {}
        self._measures: measuring.Measures | None = None

    def record(self, reads: Sequence[ReadFile]) -> dict[str, FileMark]:
        """The marks that now hold, by each file's first name."""
        echoes = parts.echoes(self._memory, [d for read in reads for d in read.reading.drafts])
        for read in reads:
            self._prepare(read, echoes)
        recorded = self._memory.record([d for read in reads for d in read.reading.drafts])
        self._tally.new += recorded.new
        self._tally.changed += recorded.changed
        ids, marks, held = iter(recorded.ids), {}, []
        for read in reads:
            notes = {next(ids): draft for draft in read.reading.drafts}
            notes = {id: d for id, d in notes.items() if PLACEHOLDER not in d.attributes}
            self._tally.doubts += [f"{read.file.path}: {doubt}" for doubt in read.reading.doubts]
            self._check_namesakes(notes)
            held.append((read.file, earlier.missed(read.file, read.before, read.changed), notes))
            if read.before:
                self._end(read, read.before, notes)
            self._keep_measure(read)
            marks[read.file.line.first_path] = _mark(read, notes)
        earlier.record(self._memory, self._target.root, held, self._equipment)
        return marks

    def _prepare(self, read: ReadFile, echoes: Collection[str]) -> None:
        drafts = [d for d in read.reading.drafts if str(d.attributes.get(ORIGINAL)) not in echoes]
        reason = ECHO if len(drafts) < len(read.reading.drafts) else read.reading.passed_over
        drafts, read.aliases = parts.carried_on(self._memory, drafts, read.before)
        for index, draft in enumerate(drafts):
            if draft.kind == "module":
                repo = self._target.repo
                self._measures = self._measures or measuring.Measures(
                    self._memory, repo, self._modules
                )
                read.measured = self._measures.of(read.file.path)
                drafts[index] = draft.model_copy(
                    update={"attributes": draft.attributes | read.measured}
                )
        read.reading = replace(read.reading, drafts=drafts, passed_over=reason)

    def _check_namesakes(self, notes: Mapping[str, Draft]) -> None:
        """An issue with no address is taken for one of this repository, which it may not be."""
        issues = {id: d for id, d in notes.items() if d.tracked and d.ref and d.repo and not d.url}
        for id, issue in issues.items():
            if (other := self._issues.setdefault(id, issue)).title != issue.title:
                self._tally.doubts.append(
                    f"{issue.path}: {issue.ref} has another title in {other.path}, and is kept as "
                    "one issue; if they are of two repositories, export them with `url`"
                )
                return

    def _end(self, read: ReadFile, before: FileMark, notes: Mapping[str, Draft]) -> None:
        """A note's id depends on its kind, so a draft that grew into a record is a new note too."""
        # A dump holds whichever tickets were asked for. One that is there as another kind is over.
        seen = {*read.reading.declined, *(draft.ref for draft in notes.values())}
        ended = [
            id
            for id in before.notes
            if id not in notes and (id not in before.copies or before.copies[id] in seen - {""})
        ]
        struck = [id for id in ended if before.notes[id] == "requirement" and id in before.parts]
        if any(draft.tracked for draft in notes.values()) and not before.copies:
            struck = []  # The file is now read as a tracker's export: its rows go on as tickets.
        first_path = read.file.line.first_path
        dropped = [
            parts.redraft(
                note, first_path, read.changed, status="dropped", part=before.parts[note.id]
            )
            for note in parts.stored(self._memory, struck)
        ]
        self._tally.retired += self._memory.record(dropped).changed if dropped else 0
        if others := [id for id in ended if id not in struck]:
            self._tally.retired += self._memory.retire(others, read.changed)

    def _keep_measure(self, read: ReadFile) -> None:
        measure, first_path = read.reading.measure, read.file.line.first_path
        coverage = measure if isinstance(measure, Coverage) else None
        if measure:
            mark = MeasureMark(
                path=read.file.path,
                at=(coverage and coverage.at) or read.file.line.touched,
                coverage=coverage,
                ownership=measure if isinstance(measure, Ownership) else None,
            )
            loose = not self._target.in_git and not self._modules
            measuring.keep(self._memory, self._target.repo, first_path, mark, loose=loose)
            self._measures = None
        elif read.before and read.before.owns:
            Bookmarks(self._memory, self._target.repo).save_measure(first_path, None)
            self._measures = None


def _mark(read: ReadFile, notes: Mapping[str, Draft]) -> FileMark:
    file = read.file
    return FileMark(
        path=file.path,
        stamp=file.stamp,
        notes={id: draft.kind or "" for id, draft in notes.items()},
        parts={id: d.part for id, d in notes.items() if d.part and not d.tracked},
        aliases=read.aliases,
        copies={id: draft.ref or "" for id, draft in notes.items() if draft.tracked},
        declined=tuple(read.reading.declined),
        measured=read.measured,
        owns=isinstance(read.reading.measure, Ownership),
        passed_over="" if notes else read.reading.passed_over,
        created=file.line.created,
        changed=read.changed,
        former_paths=file.line.former_paths,
        traced=file.traced,
        on_request=file.on_request,
        original=file.line.original,
        versioned=file.versioned,
        shallow=file.shallow,
    )
