"""Records the files that have changed, and retires the notes of those that were deleted."""

import os
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import groupby
from pathlib import PurePosixPath

from fourfold import InputError
from fourfold.memory import MemoryAPI
from fourfold_services.git.position import Position
from fourfold_services.ingest import module_measures, past_versions, write_policy
from fourfold_services.ingest.bookmarks import Bookmarks, FileMark, TreeMark, ingested_repositories
from fourfold_services.ingest.reader_registry import ReaderRegistry
from fourfold_services.ingest.reading import read
from fourfold_services.ingest.recording import ReadFile, Recorder
from fourfold_services.ingest.report import ReportBuilder
from fourfold_services.ingest.survey import FoundFile, Survey, survey_checkout, survey_folder
from fourfold_services.ingest.targets import Target
from fourfold_services.sources import exclusions
from fourfold_services.sources.code.languages import language_of
from fourfold_services.sources.listing import is_within
from fourfold_services.sources.plugins import BrokenReaderError
from fourfold_services.sources.requirements.tickets import NOT_REQUIREMENTS

#: Files per write. An interruption loses under a second of work, and other writers never wait long
#: for the store.
BATCH = 200
UNREADABLE = "unreadable"
#: The stamp of a file that has never been readable. No content has it, so the file is tried again.
_REFUSED = "refused"


class FileSync:
    """Brings the notes of one target's files up to date."""

    def __init__(
        self,
        memory: MemoryAPI,
        target: Target,
        report: ReportBuilder,
        now: datetime,
        registry: ReaderRegistry,
    ) -> None:
        self._registry = registry
        self._memory = memory
        self._target = target
        self._report = report
        self._now = now
        self._bookmarks = Bookmarks(memory, target.repo)
        self._marks = self._bookmarks.files()

    def run(self, position: Position | None, *, shared: bool = False) -> None:
        """Read what has changed. `shared` means that the memory is a team's, not this
        user's alone.
        """
        target, tree = self._target, self._bookmarks.tree()
        if shared and position and write_policy.is_outdated(self._bookmarks, target, position):
            self._report.notices.append(
                f"The team's memory has a later state of {target.repo} than this checkout, so no "
                "files were read. Pull or rebase, and ingest again."
            )
            return
        if target.in_git:
            survey = survey_checkout(target, position, self._marks, tree, self._now, self._registry)
        else:
            survey = survey_folder(target, self._marks, self._registry)
        if shared and position:
            write_policy.skip_unmerged_edits(survey, target, position)
        stale = [file for file in survey.found if self._is_stale(file)]
        gone = self._deleted_files(survey)
        if tree and (stale or gone):
            # Until this run ends, the file marks match no single commit.
            self._bookmarks.save_tree(tree := None)

        self._retire(gone, survey)
        modules = module_measures.module_paths(self._marks)
        modules |= {file.path for file in stale if language_of(PurePosixPath(file.path))}
        recorder = Recorder(self._memory, target, self._report, modules, self._registry)
        for stage, group in groupby(stale, lambda file: f"Reading {file.reader.stage}"):
            files = list(group)
            for start in range(0, len(files), BATCH):
                self._report.progress(stage, start, len(files))
                self._record(files[start : start + BATCH], survey, recorder)
            self._report.progress(stage, len(files), len(files))
        self._update_measures(standalone=not target.in_git and not modules)

        # The note of a file that could not be read is not up to date with this commit.
        followed = {mark.path for mark in self._marks.values() if mark.stamp == _REFUSED}
        behind = survey.listing.unavailable.keys() - followed
        if position and not any(is_within(path, target.scope) for path in behind):
            reached = TreeMark(head=position.head, scope=target.scope, cut=position.cut)
            if reached != tree:
                self._bookmarks.save_tree(reached)
        self._add_to_report(survey)

    def _update_measures(self, *, standalone: bool) -> None:
        """Update the coverage and owners of the modules.

        `standalone` means that the target may be a report outside any repository, which may be
        about any of them.
        """
        memory, own = self._memory, self._target.repo
        self._report.changed += module_measures.update_modules(memory, own, self._marks, self._now)
        if standalone and Bookmarks(memory, module_measures.ANY_REPOSITORY).measures():
            for repo in sorted(ingested_repositories(memory) - {own}):
                marks = Bookmarks(memory, repo).files()
                self._report.changed += module_measures.update_modules(
                    memory, repo, marks, self._now
                )

    def _is_stale(self, file: FoundFile) -> bool:
        mark = self._marks.get(file.history.first_path)
        found = (file.path, file.stamp, file.traced)
        if not mark or (mark.path, mark.stamp, mark.traced) != found:
            return True
        # An edit that was reverted between two runs leaves the stamp as it was.
        undone = past_versions.keeps_versions(file) and any(
            e.at > mark.changed for e in file.history.edits
        )
        return undone or (file.versioned and not mark.versioned)

    def _deleted_files(self, survey: Survey) -> list[str]:
        """Return the first paths of the files that were read before and no longer exist."""
        present_paths = {file.history.first_path for file in survey.found}
        unseen = survey.listing.unavailable
        folders = [path for path in unseen if path.endswith("/") or not path]
        return [
            first_path
            for first_path, mark in self._marks.items()
            if mark.stamp
            and first_path not in present_paths
            and is_within(mark.path, self._target.scope)
            and mark.path not in unseen
            and not any(is_within(mark.path, folder) for folder in folders)
            and not self._exists_unread(mark)
        ]

    def _exists_unread(self, mark: FileMark) -> bool:
        """Whether the file still exists, but was not named in this run or its plugin is broken."""
        unread = mark.on_request or bool(self._registry.plugins.faults)
        return unread and os.path.lexists(self._target.root / mark.path)

    def _retire(self, gone: Sequence[str], survey: Survey) -> None:
        """Retire the notes of deleted files.

        Each mark is kept, so that a file which comes back is dated after its retirement.
        """
        by_time: dict[datetime, dict[str, FileMark]] = {}
        for first_path in gone:
            mark = self._marks[first_path]
            at = self._version_time(mark, survey.deleted.get(first_path, self._now))
            by_time.setdefault(at, {})[first_path] = mark
        for at, marks in by_time.items():
            # A ticket still exists when an export of it is deleted, and so does a test run when its
            # report is.
            ids = [
                id
                for mark in marks.values()
                for id, kind in mark.notes.items()
                if id not in mark.copies and kind != "test_result"
            ]
            for first_path in (name for name, mark in marks.items() if mark.owns):
                self._bookmarks.save_measure(first_path, None)
            self._report.retired += self._memory.retire(ids, at) if ids else 0
            self._save(
                {
                    n: FileMark(path=m.path, created=m.created, changed=at, shallow=m.shallow)
                    for n, m in marks.items()
                }
            )

    def _record(self, files: Sequence[FoundFile], survey: Survey, recorder: Recorder) -> None:
        reads = []
        for file in files:
            before = self._marks.get(file.history.first_path)
            if before and before.passed_over and not before.owns:
                before = None  # It gave no notes, so any that it gives now have all its history.
            changed = self._version_time(before, file.history.touched)
            try:
                reading = read(file, self._target.repo, changed, self._registry)
            except InputError as error:
                self._mark_unreadable(file, error, survey)
            else:
                reads.append(ReadFile(file, before, changed, reading))
        self._write(reads, survey, recorder)

    def _write(self, reads: Sequence[ReadFile], survey: Survey, recorder: Recorder) -> None:
        """Store the notes of these files.

        One bad file fails the whole batch, so a batch that fails is halved until that file is
        found.
        """
        try:
            self._save(recorder.record([replace(each) for each in reads]))
        except InputError as error:
            if len(reads) > 1:
                self._write(reads[: len(reads) // 2], survey, recorder)
                self._write(reads[len(reads) // 2 :], survey, recorder)
            elif reads:
                self._mark_unreadable(reads[0].file, error, survey)

    def _mark_unreadable(self, file: FoundFile, error: InputError, survey: Survey) -> None:
        survey.listing.unavailable[file.path] = UNREADABLE
        history, before = file.history, self._marks.get(file.history.first_path)
        if before is None or before.stamp == _REFUSED:
            # Its paths are saved, or one bad file would make every run replay all history.
            mark = FileMark(
                path=file.path,
                stamp=_REFUSED,
                created=history.created,
                changed=min(history.touched, self._now),
                former_paths=history.former_paths,
                traced=file.traced,
                versioned=file.versioned,
                shallow=file.shallow,
            )
            self._save({history.first_path: mark})
        if not isinstance(error, BrokenReaderError):
            self._report.doubts.insert(0, f"{file.path}: {error}")

    def _version_time(self, mark: FileMark | None, stated: datetime) -> datetime:
        """Return the time of a file's new version, which must be later than that of its
        last one.
        """
        stated = min(stated, self._now)
        if mark is None or stated > mark.changed:
            return stated
        return max(self._now, mark.changed + timedelta(milliseconds=1))

    def _save(self, marks: dict[str, FileMark]) -> None:
        self._bookmarks.save_files(marks.items())
        self._marks |= marks

    def _add_to_report(self, survey: Survey) -> None:
        scope, listing = self._target.scope, survey.listing
        for file in survey.found:
            if file.path not in listing.unavailable:
                mark = self._marks[file.history.first_path]
                self._report.count_notes(mark.notes.values())
                for ref in mark.declined:
                    self._report.skip(ref, NOT_REQUIREMENTS)
                if not (mark.notes or mark.declined):
                    self._report.skip(file.path, mark.passed_over)
        for path, reason in sorted((listing.left_out | listing.unavailable).items()):
            holds_scope = bool(scope) and is_within(scope, path)
            if holds_scope or is_within(path, scope):
                self._report.skip(path, reason)
            if holds_scope and reason == exclusions.IGNORED:
                self._report.notices.append(f"{scope} is ignored by git, so it was not read.")
