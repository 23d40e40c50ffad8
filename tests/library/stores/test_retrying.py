import pytest

from fourfold import StoreError
from fourfold.stores import retrying
from fourfold.stores.records import StaleError


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(retrying, "_LONGEST_PAUSE", 0)


def failing(errors):
    def attempt():
        if errors:
            raise errors.pop()
        return "done"

    return attempt


def test_a_stale_commit_is_tried_forty_times():
    assert retrying.retry_on_conflict(failing([StaleError()] * 39)) == "done"
    with pytest.raises(StoreError, match="other writers"):
        retrying.retry_on_conflict(failing([StaleError()] * 40))


@pytest.mark.parametrize("conflicts", [0, 2])
def test_any_other_error_is_raised_at_once(conflicts):
    with pytest.raises(KeyError):
        retrying.retry_on_conflict(failing([KeyError(), *[StaleError()] * conflicts]))
