"""Records a decision for each commit of the default branch that plainly states one."""

from collections.abc import Iterator

from fourfold import Draft
from fourfold.memory import MemoryAPI
from fourfold.text.decisions import GREP_PATTERN
from fourfold_services.git.log import log
from fourfold_services.git.position import Position
from fourfold_services.ingest.derived_notes import sync_derived
from fourfold_services.ingest.report import ReportBuilder
from fourfold_services.ingest.targets import Target
from fourfold_services.sources.git.decisions import decision_drafts


def sync_commit_decisions(
    memory: MemoryAPI, target: Target, position: Position, report: ReportBuilder
) -> None:
    def make() -> Iterator[Draft]:
        if tips := position.merged_tips:
            words = f"--grep={GREP_PATTERN}|reverts|undoes:"
            commits = log(target.root, ["--no-renames", "-i", "-E", words, *tips])
            yield from decision_drafts(commits, target.repo)

    inputs = position.merged_tips, position.cut
    sync_derived(memory, target, report, "decisions", "decision", inputs, make)
