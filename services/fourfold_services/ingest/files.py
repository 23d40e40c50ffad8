"""Recording the files that have changed, and retiring the notes of those that have gone."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import groupby
from pathlib import PurePosixPath

from fourfold import InputError, Memory
from fourfold_services.ingest.bookmarks import Bookmarks, FileMark, TreeMark
from fourfold_services.ingest.reading import read
from fourfold_services.ingest.report import Tally
from fourfold_services.ingest.survey import Found, Survey, survey_checkout, survey_folder
from fourfold_services.ingest.targets import Target
from fourfold_services.sources import exclusions, readers
from fourfold_services.sources.files import Reading
from fourfold_services.sources.git.position import Position
from fourfold_services.sources.listing import within

#: An interruption loses under a second of work, and other writers never wait long for the store.
BATCH = 200
UNREADABLE = "unreadable"


class FileSync:
    def __init__(self, memory: Memory, target: Target, tally: Tally, now: datetime) -> None:
        self._memory = memory
        self._target = target
        self._tally = tally
        self._now = now
        self._bookmarks = Bookmarks(memory, target.repo)
        self._marks = self._bookmarks.files()

    def run(self, position: Position | None) -> None:
        target, tree = self._target, self._bookmarks.tree()
        if target.in_git:
            survey = survey_checkout(target, position, self._marks, tree, self._now)
        else:
            survey = survey_folder(target, self._marks)
        stale = [file for file in survey.found if self._is_stale(file, survey)]
        gone = self._gone(survey)
        if tree and (stale or gone):
            # Until this run ends, the marks are true of no one commit.
            self._bookmarks.save_tree(tree := None)

        self._retire(gone, survey)
        for reader, group in groupby(stale, lambda f: readers.first_reader(PurePosixPath(f.path))):
            files, stage = list(group), f"Reading {reader.stage if reader else 'files'}"
            for start in range(0, len(files), BATCH):
                self._tally.progress(stage, start, len(files))
                self._record(files[start : start + BATCH], survey)
            self._tally.progress(stage, len(files), len(files))

        # A note kept for a file that is out of reach has not followed that file's history.
        if position and not any(within(p, target.scope) for p in survey.listing.out_of_reach):
            reached = TreeMark(head=position.head, scope=target.scope, cut=position.cut)
            if reached != tree:
                self._bookmarks.save_tree(reached)
        self._count(survey)

    def _is_stale(self, file: Found, survey: Survey) -> bool:
        mark = self._marks.get(file.line.first_path)
        found = (file.path, file.stamp, file.traced, survey.folder)
        return not mark or (mark.path, mark.stamp, mark.traced, mark.folder) != found

    def _gone(self, survey: Survey) -> list[str]:
        living = {file.line.first_path for file in survey.found}
        unseen = survey.listing.out_of_reach
        folders = [path for path in unseen if path.endswith("/") or not path]
        return [
            first_path
            for first_path, mark in self._marks.items()
            if mark.stamp
            and first_path not in living
            and mark.folder == survey.folder
            and within(mark.path, self._target.scope)
            and mark.path not in unseen
            and not any(within(mark.path, folder) for folder in folders)
        ]

    def _retire(self, gone: Sequence[str], survey: Survey) -> None:
        """The mark stays, so that a file which comes back is dated after its retirement."""
        by_time: dict[datetime, dict[str, FileMark]] = {}
        for first_path in gone:
            mark = self._marks[first_path]
            at = self._after(mark, survey.deleted.get(first_path, self._now))
            by_time.setdefault(at, {})[first_path] = mark
        for at, marks in by_time.items():
            ids = [note for mark in marks.values() for note in mark.notes]
            self._tally.retired += self._memory.retire(ids, at) if ids else 0
            self._save(
                {n: FileMark(path=m.path, created=m.created, changed=at) for n, m in marks.items()}
            )

    def _record(self, files: Sequence[Found], survey: Survey) -> None:
        """A batch fails whole, so one that fails is halved until the bad file stands alone."""
        try:
            self._record_all(files, survey)
        except InputError as error:
            if len(files) > 1:
                self._record(files[: len(files) // 2], survey)
                self._record(files[len(files) // 2 :], survey)
            else:
                survey.listing.out_of_reach[files[0].path] = UNREADABLE
                self._tally.doubts.insert(0, f"{files[0].path}: {error}")

    def _record_all(self, files: Sequence[Found], survey: Survey) -> None:
        readings: list[tuple[Found, datetime, Reading]] = []
        for file in files:
            changed = self._after(self._marks.get(file.line.first_path), file.line.touched)
            readings.append((file, changed, read(file, self._target.repo, changed)))
        recorded = self._memory.record([d for *_, reading in readings for d in reading.drafts])
        self._tally.new += recorded.new
        self._tally.changed += recorded.changed

        ids, marks = iter(recorded.ids), {}
        for file, changed, reading in readings:
            self._tally.doubts += [f"{file.path}: {doubt}" for doubt in reading.doubts]
            notes = {next(ids): draft.kind or "" for draft in reading.drafts}
            before = self._marks.get(file.line.first_path)
            # A note's id depends on its kind, so a draft that grew into a record is a new note.
            if before and (outgrown := [note for note in before.notes if note not in notes]):
                self._tally.retired += self._memory.retire(outgrown, changed)
            marks[file.line.first_path] = FileMark(
                path=file.path,
                stamp=file.stamp,
                notes=notes,
                passed_over=reading.passed_over,
                created=file.line.created,
                changed=changed,
                former_paths=file.line.former_paths,
                traced=file.traced,
                folder=survey.folder,
            )
        self._save(marks)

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
                if not mark.notes:
                    self._tally.skip(file.path, mark.passed_over)
        for path, reason in sorted((listing.left_out | listing.out_of_reach).items()):
            holds_scope = bool(scope) and within(scope, path)
            if holds_scope or within(path, scope):
                self._tally.skip(path, reason)
            if holds_scope and reason == exclusions.IGNORED:
                self._tally.notices.append(f"{scope} is ignored by git, so it was not read.")
