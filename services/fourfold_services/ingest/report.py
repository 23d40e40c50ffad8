"""The report of what an ingest or a pull did."""

from collections.abc import Callable, Iterable

from pydantic import BaseModel, Field

#: Examples for each reason: enough to show what it means, and few enough for one line.
EXAMPLES = 3
#: How many doubts become notices. A folder of similar records would repeat one for each file.
MAX_DOUBTS = 5

Progress = Callable[[str, int, int], None]
"""Called with a stage's name, how much of it is done, and its total."""


class Skipped(BaseModel):
    reason: str
    count: int = 0
    """How many files or tickets. A folder that was left out whole counts as one."""
    examples: list[str] = Field(default_factory=list)


class IngestReport(BaseModel):
    kinds: dict[str, int] = Field(default_factory=dict)
    """How many notes of each kind the paths hold, whether this run wrote them or an earlier one."""
    new: int = 0
    changed: int = 0
    unchanged: int = 0
    retired: int = 0
    skipped: list[Skipped] = Field(default_factory=list)
    """The commonest reason first."""
    notices: list[str] = Field(default_factory=list)
    """Messages for the user, ending with the first few `doubts`."""
    doubts: list[str] = Field(default_factory=list)
    """Everything that could not be read or had to be guessed, each prefixed with its
    file's path.
    """


class ReportBuilder:
    """Collects the counts and messages of a run, and passes on its progress."""

    def __init__(self, progress: Progress | None) -> None:
        self.progress: Progress = progress or (lambda stage, done, total: None)
        self.new = self.changed = self.retired = 0
        self.notices: list[str] = []
        self.doubts: list[str] = []
        self._kinds: dict[str, int] = {}
        self._skipped: dict[str, Skipped] = {}

    def count_notes(self, kinds: Iterable[str]) -> None:
        """Count notes of these kinds as present, whether or not this run wrote them."""
        for kind in kinds:
            self._kinds[kind] = self._kinds.get(kind, 0) + 1

    def skip(self, path: str, reason: str) -> None:
        skipped = self._skipped.get(reason) or self._skipped.setdefault(
            reason, Skipped(reason=reason)
        )
        skipped.count += 1
        if len(skipped.examples) < EXAMPLES:
            skipped.examples.append(path)

    def build(self) -> IngestReport:
        every = list(dict.fromkeys(self.doubts))
        doubts = every[:MAX_DOUBTS]
        if more := len(every) - len(doubts):
            doubts.append(f"And {more} more like these, which `--json` lists as `doubts`.")
        return IngestReport(
            kinds=dict(sorted(self._kinds.items())),
            new=self.new,
            changed=self.changed,
            unchanged=max(0, sum(self._kinds.values()) - self.new - self.changed),
            retired=self.retired,
            skipped=sorted(self._skipped.values(), key=lambda s: (-s.count, s.reason)),
            notices=list(dict.fromkeys([*self.notices, *doubts])),
            doubts=every,
        )
