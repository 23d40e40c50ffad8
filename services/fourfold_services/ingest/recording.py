"""Writes the notes of changed files, and ends the notes that those files no longer hold."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from pydantic import JsonValue

from fourfold import Draft
from fourfold.memory import MemoryAPI
from fourfold.model import source_lines
from fourfold.model.visibility import PLACEHOLDER
from fourfold_services.ingest import module_measures, parts, past_versions
from fourfold_services.ingest.bookmarks import Bookmarks, FileMark, MeasureMark
from fourfold_services.ingest.reader_registry import ReaderRegistry
from fourfold_services.ingest.report import ReportBuilder
from fourfold_services.ingest.survey import FoundFile
from fourfold_services.ingest.targets import Target
from fourfold_services.sources.files import Reading
from fourfold_services.sources.measures import Coverage, Ownership
from fourfold_services.sources.notes.vault import ORIGINAL_ID

REDUNDANT_EXPORT = "exported from a note that the store has, or has purged"


@dataclass
class ReadFile:
    """A file that has been read and is ready to be recorded."""

    file: FoundFile
    before: FileMark | None
    """Its mark from the last run, if it was read then."""
    changed: datetime
    reading: Reading
    aliases: dict[str, str] = field(default_factory=dict)
    measured: dict[str, JsonValue] = field(default_factory=dict)


class Recorder:
    def __init__(
        self,
        memory: MemoryAPI,
        target: Target,
        report: ReportBuilder,
        modules: Collection[str],
        registry: ReaderRegistry,
    ) -> None:
        self._registry = registry
        self._memory = memory
        self._target = target
        self._report = report
        self._modules = modules
        self._issues: dict[str, Draft] = {}
        self._measures: module_measures.Measures | None = None

    def record(self, reads: Sequence[ReadFile]) -> dict[str, FileMark]:
        """Store the files' notes, and return each file's new mark by its first path."""
        redundant = parts.redundant_exports(
            self._memory, [d for read in reads for d in read.reading.drafts]
        )
        for read in reads:
            self._prepare(read, redundant)
        recorded = self._memory.record([d for read in reads for d in read.reading.drafts])
        self._report.new += recorded.new
        self._report.changed += recorded.changed
        ids, marks, histories = iter(recorded.ids), {}, []
        for read in reads:
            notes = {next(ids): draft for draft in read.reading.drafts}
            notes = {id: d for id, d in notes.items() if PLACEHOLDER not in d.attributes}
            self._report.doubts += [f"{read.file.path}: {doubt}" for doubt in read.reading.doubts]
            self._check_issue_numbers(notes)
            histories.append(
                (read.file, past_versions.unread_edits(read.file, read.before, read.changed), notes)
            )
            if read.before:
                self._end_missing_notes(read, read.before, notes)
            self._save_measure(read)
            marks[read.file.history.first_path] = _file_mark(read, notes)
        past_versions.record(self._memory, self._target.root, histories, self._registry)
        return marks

    def _prepare(self, read: ReadFile, redundant: Collection[str]) -> None:
        drafts = [
            d for d in read.reading.drafts if str(d.attributes.get(ORIGINAL_ID)) not in redundant
        ]
        reason = (
            REDUNDANT_EXPORT if len(drafts) < len(read.reading.drafts) else read.reading.passed_over
        )
        drafts, read.aliases = parts.match_previous_parts(self._memory, drafts, read.before)
        for index, draft in enumerate(drafts):
            if draft.kind == "module":
                repo = self._target.repo
                self._measures = self._measures or module_measures.Measures(
                    self._memory, repo, self._modules
                )
                read.measured = self._measures.of(read.file.path)
                drafts[index] = draft.model_copy(
                    update={"attributes": draft.attributes | read.measured}
                )
        read.reading = replace(read.reading, drafts=drafts, passed_over=reason)

    def _check_issue_numbers(self, notes: Mapping[str, Draft]) -> None:
        """Warn if two exports give one issue number different titles.

        An issue without a URL is assumed to be of this repository, which may be wrong.
        """
        issues = {id: d for id, d in notes.items() if d.tracked and d.ref and d.repo and not d.url}
        for id, issue in issues.items():
            if (other := self._issues.setdefault(id, issue)).title != issue.title:
                self._report.doubts.append(
                    f"{issue.path}: {issue.ref} has another title in {other.path}, and is kept as "
                    "one issue; if they are of two repositories, export them with `url`"
                )
                return

    def _end_missing_notes(
        self, read: ReadFile, before: FileMark, notes: Mapping[str, Draft]
    ) -> None:
        """End the notes that the file held before and no longer holds.

        A removed requirement is marked as dropped, and any other note is retired. A note's id
        depends on its kind, so this includes a note whose file now reads as another kind.
        """
        # An export holds only the tickets that were asked for, so a missing ticket is kept. Its
        # note ends only if the ticket is still there, as another kind.
        seen = {*read.reading.declined, *(draft.ref for draft in notes.values())}
        ended = [
            id
            for id in before.notes
            if id not in notes and (id not in before.copies or before.copies[id] in seen - {""})
        ]
        removed = [id for id in ended if before.notes[id] == "requirement" and id in before.parts]
        if any(draft.tracked for draft in notes.values()) and not before.copies:
            # The file is now read as a tracker's export, so its rows become tickets.
            removed = []
        first_path = read.file.history.first_path
        dropped = [
            parts.redraft(
                note,
                first_path,
                read.changed,
                status="dropped",
                part=before.parts[note.id],
                attributes={
                    k: v for k, v in note.attributes.items() if k != source_lines.ATTRIBUTE
                },
            )
            for note in parts.existing_notes(self._memory, removed)
        ]
        self._report.retired += self._memory.record(dropped).changed if dropped else 0
        if others := [id for id in ended if id not in removed]:
            self._report.retired += self._memory.retire(others, read.changed)

    def _save_measure(self, read: ReadFile) -> None:
        measure, first_path = read.reading.measure, read.file.history.first_path
        coverage = measure if isinstance(measure, Coverage) else None
        if measure:
            mark = MeasureMark(
                path=read.file.path,
                at=(coverage and coverage.at) or read.file.history.touched,
                coverage=coverage,
                ownership=measure if isinstance(measure, Ownership) else None,
            )
            standalone = not self._target.in_git and not self._modules
            module_measures.save_measure(
                self._memory, self._target.repo, first_path, mark, standalone=standalone
            )
            self._measures = None
        elif read.before and read.before.owns:
            Bookmarks(self._memory, self._target.repo).save_measure(first_path, None)
            self._measures = None


def _file_mark(read: ReadFile, notes: Mapping[str, Draft]) -> FileMark:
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
        created=file.history.created,
        changed=read.changed,
        former_paths=file.history.former_paths,
        traced=file.traced,
        on_request=file.on_request,
        original=file.history.original,
        versioned=file.versioned,
        shallow=file.shallow,
    )
