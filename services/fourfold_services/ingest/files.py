"""Recording the files that have changed, and retiring the notes of those that have gone."""

import os
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import groupby
from pathlib import PurePosixPath

from fourfold import InputError, Memory
from fourfold_services.git.position import Position
from fourfold_services.ingest import earlier, measuring, write_policy
from fourfold_services.ingest.bookmarks import Bookmarks, FileMark, TreeMark, repositories
from fourfold_services.ingest.reader_registry import ReaderRegistry
from fourfold_services.ingest.reading import read
from fourfold_services.ingest.recording import ReadFile, Recorder
from fourfold_services.ingest.report import ReportBuilder
from fourfold_services.ingest.survey import FoundFile, Survey, survey_checkout, survey_folder
from fourfold_services.ingest.targets import Target
from fourfold_services.sources import exclusions
from fourfold_services.sources.code.languages import language_of
from fourfold_services.sources.listing import within
from fourfold_services.sources.plugins import BrokenReaderError
from fourfold_services.sources.requirements.tickets import NOT_REQUIREMENTS

#: An interruption loses under a second of work, and other writers never wait long for the store.
BATCH = 200
UNREADABLE = "unreadable"
#: The stamp of a file that has never been readable. No content has it, so the file is tried again.
_REFUSED = "refused"


class FileSync:
    def __init__(
        self,
        memory: Memory,
        target: Target,
        tally: ReportBuilder,
        now: datetime,
        equipment: ReaderRegistry,
    ) -> None:
        self._equipment = equipment
        self._memory = memory
        self._target = target
        self._tally = tally
        self._now = now
        self._bookmarks = Bookmarks(memory, target.repo)
        self._marks = self._bookmarks.files()

    def run(self, position: Position | None, *, shared: bool = False) -> None:
        """With `shared`, the memory is a team's, and this checkout only one person's."""
        target, tree = self._target, self._bookmarks.tree()
        if shared and position and write_policy.is_outdated(self._bookmarks, target, position):
            self._tally.notices.append(
                f"The team's memory has a later state of {target.repo} than this checkout, so no "
                "files were read. Pull or rebase, and ingest again."
            )
            return
        if target.in_git:
            survey = survey_checkout(
                target, position, self._marks, tree, self._now, self._equipment
            )
        else:
            survey = survey_folder(target, self._marks, self._equipment)
        if shared and position:
            write_policy.hold_back(survey, target, position)
        stale = [file for file in survey.found if self._is_stale(file)]
        gone = self._gone(survey)
        if tree and (stale or gone):
            # Until this run ends, the marks are true of no one commit.
            self._bookmarks.save_tree(tree := None)

        self._retire(gone, survey)
        modules = measuring.modules_in(self._marks)
        modules |= {file.path for file in stale if language_of(PurePosixPath(file.path))}
        recorder = Recorder(self._memory, target, self._tally, modules, self._equipment)
        for stage, group in groupby(stale, lambda file: f"Reading {file.reader.stage}"):
            files = list(group)
            for start in range(0, len(files), BATCH):
                self._tally.progress(stage, start, len(files))
                self._record(files[start : start + BATCH], survey, recorder)
            self._tally.progress(stage, len(files), len(files))
        self._settle(stray=not target.in_git and not modules)

        # A note kept for a file that is out of reach has not followed that file's history.
        followed = {mark.path for mark in self._marks.values() if mark.stamp == _REFUSED}
        behind = survey.listing.out_of_reach.keys() - followed
        if position and not any(within(path, target.scope) for path in behind):
            reached = TreeMark(head=position.head, scope=target.scope, cut=position.cut)
            if reached != tree:
                self._bookmarks.save_tree(reached)
        self._count(survey)

    def _settle(self, *, stray: bool) -> None:
        """A report that lies outside any repository may be about any of them."""
        memory, own = self._memory, self._target.repo
        self._tally.changed += measuring.settle(memory, own, self._marks, self._now)
        if stray and Bookmarks(memory, measuring.ANYWHERE).measures():
            for repo in sorted(repositories(memory) - {own}):
                marks = Bookmarks(memory, repo).files()
                self._tally.changed += measuring.settle(memory, repo, marks, self._now)

    def _is_stale(self, file: FoundFile) -> bool:
        mark = self._marks.get(file.line.first_path)
        found = (file.path, file.stamp, file.traced)
        if not mark or (mark.path, mark.stamp, mark.traced) != found:
            return True
        # An edit that was taken back between two runs leaves the content as it was.
        undone = earlier.keeps_versions(file) and any(e.at > mark.changed for e in file.line.edits)
        return undone or (file.versioned and not mark.versioned)

    def _gone(self, survey: Survey) -> list[str]:
        living = {file.line.first_path for file in survey.found}
        unseen = survey.listing.out_of_reach
        folders = [path for path in unseen if path.endswith("/") or not path]
        return [
            first_path
            for first_path, mark in self._marks.items()
            if mark.stamp
            and first_path not in living
            and within(mark.path, self._target.scope)
            and mark.path not in unseen
            and not any(within(mark.path, folder) for folder in folders)
            and not self._is_only_unread(mark)
        ]

    def _is_only_unread(self, mark: FileMark) -> bool:
        """It is still there, but this run did not name it, or may lack its reader."""
        unread = mark.on_request or bool(self._equipment.plugins.faults)
        return unread and os.path.lexists(self._target.root / mark.path)

    def _retire(self, gone: Sequence[str], survey: Survey) -> None:
        """The mark stays, so that a file which comes back is dated after its retirement."""
        by_time: dict[datetime, dict[str, FileMark]] = {}
        for first_path in gone:
            mark = self._marks[first_path]
            at = self._after(mark, survey.deleted.get(first_path, self._now))
            by_time.setdefault(at, {})[first_path] = mark
        for at, marks in by_time.items():
            # A ticket outlives a dump of it, and a test run its report.
            ids = [
                id
                for mark in marks.values()
                for id, kind in mark.notes.items()
                if id not in mark.copies and kind != "test_result"
            ]
            for first_path in (name for name, mark in marks.items() if mark.owns):
                self._bookmarks.save_measure(first_path, None)
            self._tally.retired += self._memory.retire(ids, at) if ids else 0
            self._save(
                {
                    n: FileMark(path=m.path, created=m.created, changed=at, shallow=m.shallow)
                    for n, m in marks.items()
                }
            )

    def _record(self, files: Sequence[FoundFile], survey: Survey, recorder: Recorder) -> None:
        reads = []
        for file in files:
            before = self._marks.get(file.line.first_path)
            changed = self._after(before, file.line.touched)
            try:
                reading = read(file, self._target.repo, changed, self._equipment)
            except InputError as error:
                self._refuse(file, error, survey)
            else:
                reads.append(ReadFile(file, before, changed, reading))
        self._write(reads, survey, recorder)

    def _write(self, reads: Sequence[ReadFile], survey: Survey, recorder: Recorder) -> None:
        """A batch fails whole, so one that fails is halved until the bad file stands alone."""
        try:
            self._save(recorder.record([replace(each) for each in reads]))
        except InputError as error:
            if len(reads) > 1:
                self._write(reads[: len(reads) // 2], survey, recorder)
                self._write(reads[len(reads) // 2 :], survey, recorder)
            elif reads:
                self._refuse(reads[0].file, error, survey)

    def _refuse(self, file: FoundFile, error: InputError, survey: Survey) -> None:
        survey.listing.out_of_reach[file.path] = UNREADABLE
        line, before = file.line, self._marks.get(file.line.first_path)
        if before is None or before.stamp == _REFUSED:
            # Its names are kept, or one bad file would have every run trace all history again.
            mark = FileMark(
                path=file.path,
                stamp=_REFUSED,
                created=line.created,
                changed=min(line.touched, self._now),
                former_paths=line.former_paths,
                traced=file.traced,
                versioned=file.versioned,
                shallow=file.shallow,
            )
            self._save({line.first_path: mark})
        if not isinstance(error, BrokenReaderError):
            self._tally.doubts.insert(0, f"{file.path}: {error}")

    def _after(self, mark: FileMark | None, stated: datetime) -> datetime:
        """Times order a note's versions, so what is read later must be dated later."""
        stated = min(stated, self._now)
        if mark is None or stated > mark.changed:
            return stated
        return max(self._now, mark.changed + timedelta(milliseconds=1))

    def _save(self, marks: dict[str, FileMark]) -> None:
        self._bookmarks.save_files(marks.items())
        self._marks |= marks

    def _count(self, survey: Survey) -> None:
        scope, listing = self._target.scope, survey.listing
        for file in survey.found:
            if file.path not in listing.out_of_reach:
                mark = self._marks[file.line.first_path]
                self._tally.hold(mark.notes.values())
                for ref in mark.declined:
                    self._tally.skip(ref, NOT_REQUIREMENTS)
                if not (mark.notes or mark.declined):
                    self._tally.skip(file.path, mark.passed_over)
        for path, reason in sorted((listing.left_out | listing.out_of_reach).items()):
            holds_scope = bool(scope) and within(scope, path)
            if holds_scope or within(path, scope):
                self._tally.skip(path, reason)
            if holds_scope and reason == exclusions.IGNORED:
                self._tally.notices.append(f"{scope} is ignored by git, so it was not read.")
