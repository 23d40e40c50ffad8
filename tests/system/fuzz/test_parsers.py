"""No input gives a traceback, or runs away in time. FOURFOLD_TEST_FUZZ is the examples for each."""

import os
import signal
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

from fourfold_services.webhooks import worker
from tests.services.webhooks.sending import post
from tests.system.fuzz import samples
from tests.system.fuzz.bench import Bench
from tests.system.fuzz.targets import TARGETS, Runaway, limited, read

EXAMPLES = int(os.environ.get("FOURFOLD_TEST_FUZZ") or 4)

pytestmark = [
    pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a CPU timer"),
    pytest.mark.filterwarnings("ignore:You should not use the 'timeout'", "ignore:Possible "),
]


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    bench = Bench(tmp_path_factory.mktemp("bench"))
    yield bench
    bench.story.close()


def test_each_sample_file_is_read():
    """Or its changes would test only the refusal."""
    readings = {path: read(path, text) for path, text in samples.FILES.items()}
    assert [path for path, one in readings.items() if not (one.drafts or one.measure)] == []


def test_each_sample_event_makes_notes(bench):
    replies = [post("", event, client=bench.http) for event in samples.EVENTS]
    assert [reply.text for reply in replies if reply.status_code != 202] == []
    fared = worker.process_deliveries(bench.served, bench.settings)
    assert [(r.fate, r.reason) for r in fared] == [("recorded", "")] * len(replies)


@pytest.mark.parametrize("name", TARGETS)
def test_a_parser_reads_or_refuses_in_good_time(name, bench):
    @seed(f"{os.environ.get('FOURFOLD_TEST_SEED') or 0} {name}")
    @settings(
        max_examples=EXAMPLES,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(st.randoms(use_true_random=True))
    def feed(chance):
        with suppress(Runaway):
            with limited():
                TARGETS[name](bench, chance)
            return
        pytest.fail("it ran away in time")

    feed()
