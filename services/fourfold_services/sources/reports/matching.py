"""Which module a report means by a path from another machine, or from a folder of sources."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import takewhile

from fourfold_services.sources import exclusions
from fourfold_services.sources.measures import Coverage

_OUTSIDE = re.compile(r"[/\\]|[A-Za-z]:|\.\.")


def covered(report: Coverage, report_path: str, modules: Iterable[str]) -> dict[str, float]:
    """The share of each module that the report names. A name that fits two alike gets neither."""
    namesakes = defaultdict(list)
    for module in modules:
        namesakes[posixpath.basename(module)].append(module)
    found: dict[str, tuple[int, float]] = {}
    for name, share in report.shares.items():
        steps = _steps(name)
        ranked = sorted(
            (_fit(name, module, report.roots, report_path), module)
            for module in namesakes.get(steps[-1], ())
            if _may_mean(name, module)
        )
        if ranked and (len(ranked) == 1 or ranked[-1][0] != ranked[-2][0]):
            module = ranked[-1][1]
            # Of two names that end in a module's path, the shorter is the module itself.
            found[module] = min(found.get(module, (len(steps), share)), (len(steps), share))
    return {module: share for module, (_, share) in found.items()}


def _may_mean(name: str, module: str) -> bool:
    steps, own = _steps(name), module.split("/")
    shared = _shared(steps[::-1], own[::-1])
    if shared == len(steps):
        return True
    if shared < len(own):
        return False
    # `dist/index.js` is not the `index.js` at the root.
    is_foreign = exclusions.by_name("/".join(steps[-shared - 2 :]), {})
    return not is_foreign and (shared > 1 or bool(_OUTSIDE.match(name)))


def _fit(name: str, module: str, roots: Sequence[str], report_path: str) -> tuple[int, int, bool]:
    own = module.split("/")
    spellings = [_steps(name), *(_steps(f"{root}/{name}") for root in roots)]
    ending = max(_shared(steps[::-1], own[::-1]) for steps in spellings)
    return ending, _shared(report_path.split("/")[:-1], own), ending == len(own)


def _steps(path: str) -> list[str]:
    steps = posixpath.normpath(path.replace("\\", "/")).split("/")
    return [step for step in steps if step not in ("", "..")] or [""]


def _shared(a: Sequence[str], b: Sequence[str]) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(a, b, strict=False))))
