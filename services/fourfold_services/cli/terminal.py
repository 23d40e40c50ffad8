"""Writes to a terminal or a pipe, so that stored text cannot act as markup or an escape code."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from rich.console import Console, RenderableType
from rich.segment import Segment, Segments
from rich.style import Style
from rich.text import Text

#: Control characters, the marks that reorder text, and surrogates, which UTF-8 cannot encode.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
#: Longer lines are hard to read, and a pipe has no width of its own.
_WIDTH = 100


def plain(text: str, style: str = "") -> Text:
    """Text that is safe to print. Every stored string must pass through here or through `line`."""
    return Text(_UNSAFE.sub("\ufffd", text.replace("\r\n", "\n")), style)


def line(text: str, style: str = "") -> Text:
    """As `plain`, with line breaks and runs of spaces turned into single spaces."""
    return plain(" ".join(text.split()), style)


def address(url: str) -> Text:
    """A URL that `show` neither wraps nor cuts, since a terminal could then not open it."""
    # One character holds its place during the layout.
    return Text.assemble(("@", Style(dim=True, meta={"url": line(url).plain})))


def _with_address(segment: Segment) -> Segment:
    url = segment.style.meta.get("url") if segment.style and segment.text == "@" else None
    return Segment(url, Style(dim=True)) if url else segment


def show(*blocks: RenderableType) -> None:
    """Print to stdout, wrapped to the terminal's width."""
    console = Console(markup=False, emoji=False, highlight=False)
    console.width = min(console.width, _WIDTH) if console.is_terminal else _WIDTH
    with console.capture() as captured:
        for block in blocks:
            console.print(Segments(map(_with_address, console.render(block))), crop=False)
    sys.stdout.write("".join(f"{row.rstrip()}\n" for row in captured.get().splitlines()))
    sys.stdout.flush()


def show_text(text: str) -> None:
    """Print to stdout with no wrapping, for text that a program or a prompt will take."""
    sys.stdout.write(plain(text).plain)
    sys.stdout.flush()


def show_json(values: Iterable[object]) -> None:
    """Print each value as one line of JSON, in UTF-8 whatever the locale."""
    for value in values:
        text = json.dumps(value, ensure_ascii=False)
        escaped = _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
        sys.stdout.buffer.write(f"{escaped}\n".encode())
    sys.stdout.buffer.flush()


def notify(*notices: str | None) -> None:
    """Print notices to stderr, skipping any that is None."""
    for notice in filter(None, notices):
        Console(stderr=True).print(plain(notice, "yellow"), soft_wrap=True)


def print_error(message: str) -> None:
    Console(stderr=True).print(plain(f"fourfold: {message}", "red"), soft_wrap=True)


@contextmanager
def progress(
    resume: str = "the same command resumes from there",
) -> Iterator[Callable[[str, int, int], None]]:
    """Yield a `report(stage, done, total)` function that shows progress on stderr.

    A terminal gets bars, and a log gets a line for each tenth, or for each thousand if the total
    is 0. After Ctrl-C, `resume` tells the user how to go on.
    """
    try:
        with _progress_bars() if sys.stderr.isatty() else _progress_lines() as report:
            yield report
    except KeyboardInterrupt:
        notify(f"Interrupted. What was done is kept, and {resume}.")
        raise


@contextmanager
def _progress_bars() -> Iterator[Callable[[str, int, int], None]]:
    from rich import progress as bars

    display = bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    tasks: dict[str, bars.TaskID] = {}

    def report(stage: str, done: int, total: int) -> None:
        if stage not in tasks:
            tasks[stage] = display.add_task(line(stage).plain)
        display.update(tasks[stage], completed=done, total=total or None)

    with display:
        yield report


@contextmanager
def _progress_lines() -> Iterator[Callable[[str, int, int], None]]:
    reached: dict[str, int] = {}

    def report(stage: str, done: int, total: int) -> None:
        if total and reached.get(stage) != (tenth := 10 * done // total):
            reached[stage] = tenth
            sys.stderr.write(f"{line(stage).plain}: {done:,} of {total:,}\n")
        elif done and not total and reached.get(stage) != (thousand := -1 - done // 1000):
            reached[stage] = thousand
            sys.stderr.write(f"{line(stage).plain}: {done:,} so far\n")

    yield report
