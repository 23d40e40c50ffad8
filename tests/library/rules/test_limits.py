import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from fourfold.rules.findings.clashes import find_clash
from fourfold.text.quantities import quantities


@pytest.mark.parametrize(
    ("text", "dimension", "value"),
    [
        ("up to 1,200 scans per second", "rate", 1200),
        ("about 36k parcels an hour", "rate", 10),
        ("peaks at 300 rps", "rate", 300),
        ("send 7,200 letters between 10:00 and 12:00", "rate", 1),
        ("import 600 rows within a minute", "rate", 10),
        ("files of 5-20 MB", "size", 20e6),
        ("a link of 8 Mbit/s", "bandwidth", 1e6),
        ("a three-day cycle", "duration", 3 * 86_400),
        ("within an hour", "duration", 3_600),
        ("2 million members", "count", 2e6),
        ("handle 5x the traffic", "multiple", 5),
    ],
)
def test_an_amount_is_read_with_its_unit(text, dimension, value):
    assert (dimension, pytest.approx(value)) in [(q.dimension, q.value) for q in quantities(text)]


@pytest.mark.parametrize(
    "text", ["at 10:30", "on 2025-03-04", "see TICKET-12", "version 1.2.3", "by 40%"]
)
def test_times_dates_names_and_versions_are_not_amounts(text):
    assert quantities(text) == []


@pytest.mark.parametrize(
    ("asked", "known", "incident"),
    [
        ("Take 6,000 scans a minute.", "It handles at most 20 scans per second.", True),
        ("Attach a 2 GB recording.", "The proxy rejects bodies over 50 MB.", True),
        ("Serve 9,000 viewers at once.", "The relay is limited to 500 concurrent streams.", False),
        ("Show a sale within 5 seconds.", "The warehouse is refreshed every 6 hours.", False),
        ("Show stock in real time.", "The warehouse is refreshed every 6 hours.", False),
        ("Search seven years of logs.", "Logs are deleted after 30 days.", False),
        ("Carry 5x the current traffic.", "The router fell over under load.", True),
        ("Store the card number for next time.", "We never store a card number.", False),
        ("Save the rider's card number.", "Card numbers must never be stored.", False),
        ("Let clerks edit ledger entries.", "Changing ledger entries is forbidden.", False),
    ],
)
def test_a_demand_past_a_known_limit_clashes(asked, known, incident):
    found = find_clash(asked, known, incident=incident)
    assert (found.demand, found.limit) == (asked, known)


@pytest.mark.parametrize(
    ("asked", "known", "incident"),
    [
        ("Take 600 scans a minute.", "It handles at most 20 scans per second.", True),
        ("Attach a 2 MB picture.", "The proxy rejects bodies over 50 MB.", True),
        ("Attach a 2 GB recording.", "We lost 40 MB of logs.", True),
        ("Offer 900 destinations.", "The pool is limited to 50 connections.", False),
        ("Answer within 5 seconds.", "The recovery took 3 hours.", True),
        ("Book 90 days ahead.", "Sessions expire after 30 minutes.", False),
        ("Carry 5x the current traffic.", "A certificate expired.", True),
        ("Show the end of the card number.", "Card numbers must never be stored.", False),
        ("Never store the card number.", "We never store a card number.", False),
    ],
)
def test_sharing_a_subject_or_having_a_number_is_no_clash(asked, known, incident):
    assert find_clash(asked, known, incident=incident) is None


@pytest.mark.slow
@seed(4)
@settings(max_examples=60, deadline=None, database=None)
@given(st.integers(1, 10**6), st.sampled_from([("second", 1), ("minute", 60), ("hour", 3600)]))
def test_a_rate_clashes_by_its_size_whatever_its_unit(amount, unit):
    found = find_clash(
        f"Take {amount:,} calls per {unit[0]}.", "The quota is 10 calls a second.", incident=False
    )
    assert bool(found) == (amount > 10 * unit[1])
