"""Matches the paths in a coverage report with the repository's modules.

A report's paths may be from another machine, or relative to a source folder.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import takewhile

from fourfold_services.sources import exclusions
from fourfold_services.sources.measures import Coverage

_OUTSIDE = re.compile(r"[/\\]|[A-Za-z]:|\.\.")


def coverage_by_module(
    report: Coverage, report_path: str, modules: Iterable[str]
) -> dict[str, float]:
    """Return the coverage of each module that the report names. A path that fits two equally is
    ignored.
    """
    by_file_name = defaultdict(list)
    for module in modules:
        by_file_name[posixpath.basename(module)].append(module)
    found: dict[str, tuple[int, float]] = {}
    for name, share in report.shares.items():
        segments = _segments(name)
        ranked = sorted(
            (_match_score(name, module, report.roots, report_path), module)
            for module in by_file_name.get(segments[-1], ())
            if _may_match(name, module)
        )
        if ranked and (len(ranked) == 1 or ranked[-1][0] != ranked[-2][0]):
            module = ranked[-1][1]
            # Of two names that end in a module's path, the shorter is the module itself.
            found[module] = min(found.get(module, (len(segments), share)), (len(segments), share))
    return {module: share for module, (_, share) in found.items()}


def _may_match(name: str, module: str) -> bool:
    segments, own = _segments(name), module.split("/")
    shared = _common_prefix_length(segments[::-1], own[::-1])
    if shared == len(segments):
        return True
    if shared < len(own):
        return False
    # `dist/index.js` is not the `index.js` at the root.
    is_foreign = exclusions.reason_by_path("/".join(segments[-shared - 2 :]), {})
    return not is_foreign and (shared > 1 or bool(_OUTSIDE.match(name)))


def _match_score(
    name: str, module: str, roots: Sequence[str], report_path: str
) -> tuple[int, int, bool]:
    """Score how well a report's path fits a module. A higher score is better."""
    own = module.split("/")
    spellings = [_segments(name), *(_segments(f"{root}/{name}") for root in roots)]
    ending = max(_common_prefix_length(segments[::-1], own[::-1]) for segments in spellings)
    return ending, _common_prefix_length(report_path.split("/")[:-1], own), ending == len(own)


def _segments(path: str) -> list[str]:
    segments = posixpath.normpath(path.replace("\\", "/")).split("/")
    return [step for step in segments if step not in ("", "..")] or [""]


def _common_prefix_length(a: Sequence[str], b: Sequence[str]) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(a, b, strict=False))))
