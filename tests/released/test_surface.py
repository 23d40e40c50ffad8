"""No name that a release offered disappears, or asks for more."""

import json

from tests.released.surface import breaks, surface
from tests.released.test_formats import RELEASES


def test_all_that_each_release_offered_is_still_there():
    now = surface()
    for release in RELEASES:
        then = json.loads((release / "surface.json").read_text())
        assert {name.split()[0] for name in then} >= {"python", "command", "tool", "route"}
        assert list(breaks(then, now)) == [], release.name


def test_each_kind_of_break_is_noticed():
    then = {"f": {"has": ["a", "b"], "order": ["a", "b"]}, "g": {}}
    assert list(breaks(then, then | {"h": {"needs": ["x"]}})) == []
    assert list(breaks(then, {"f": {"has": ["b", "c"], "needs": ["c"], "order": ["b", "c"]}})) == [
        "f has lost a",
        "f now needs c",
        "f no longer begins with a, b",
        "g is gone",
    ]
