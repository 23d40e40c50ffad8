import subprocess
import sys

import pint
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from fourfold.rules.findings.clashes import find_clash
from fourfold.text.measures import measures
from fourfold.text.units import UNITS, convert


def clashes(asked, known):
    return find_clash(asked, known, incident=False) is not None


@pytest.mark.parametrize(
    ("known", "asked", "too_much", "fine"),
    [
        ("The ramp takes at most 2 tonnes.", "Drive {} up the ramp.", "5,000 lbs", "4,000 lbs"),
        ("The hold is limited to 5 °C.", "Run the hold at {}.", "50 °F", "38 °F"),
        ("The probe cannot read below -10 °C.", "Log {} with the probe.", "-25 °C", "-5 °C"),
        ("The SIM allows 3 GB a month.", "A SIM sends {} daily.", "500 MB", "50 MB"),
        ("Fuel is capped at €1,200 a year.", "Spend {} a month on fuel.", "150 euros", "90 euros"),
        ("The log disk has 4 TB.", "Keep {} days of logs at 250 GB per day.", "30", "10"),
        ("The box has 64 GB of RAM.", "Run {} jobs on the box, each using 8 GB of RAM.", "12", "6"),
        (
            "Never poll a buoy more often than every 5 seconds.",
            "Poll a buoy at {}.",
            "2 Hz",
            "0.1 Hz",
        ),
        ("A tow lasts at most 80 minutes.", "A tow lasts an hour and a {}.", "half", "quarter"),
        ("max_berths is 30 and cannot rise.", "Offer {} berths.", "45", "25"),
        ("When offline a till may take up to £75.", "An offline till takes {}.", "£200", "£50"),
        ("The clip quota is 10 GB.", "Keep {} clips of 40 MB each.", "900", "200"),
        ("The quota is 100 calls a day.", "Poll the harbour every {}.", "5 minutes", "2 hours"),
        ("We may send 600 texts an hour.", "Send {} texts within a minute.", "700", "500"),
        ("The quota is 10 calls a second.", "Make 90 calls a second across {} keys.", "3", "30"),
        ("The host guarantees 99.9% uptime.", "Promise {} availability.", "99.95%", "99.5%"),
        ("The site is down for 3 hours every month.", "Reach {} uptime.", "99.9%", "99%"),
        ("A refund is at least $5.", "Pay a refund of {}.", "$1", "$20"),
        ("session_ttl_seconds: 3600", "A session lasts {}.", "two days", "half an hour"),
        ("The pod has a memory limit of 2Gi.", "Use {} of memory.", "4 GB", "2 GB"),
        ("We carry 400 cars. It fails at 1,000 cars.", "Carry {} cars.", "3x the", "twice the"),
        ("max_connections = 100", "Open {} connections.", "400", "40"),
        ("max_connections = 100", "Run {} tills, each holding 5 connections.", "30", "10"),
        ("max_body_size 20m;", "Post a body of {}.", "1 GB", "2 MB"),
        ("The lowest that a probe reads is -10 C.", "Log {} with a probe.", "-25 C", "-5 C"),
        ("A tow takes 2 hours 30 minutes.", "Finish a tow within {}.", "2 hours", "3 hours"),
        ("A scan takes 400 ms.", "End a scan within a {} a second.", "tenth of", "half"),
        ("The boot partition is 64 MB.", "Put {} on the boot partition.", "90 MB", "9 MB"),
        ("The largest crate that we ship is 90 kg.", "Ship a crate of {}.", "200 kg", "20 kg"),
        ("We tested 40 tills. That is the limit.", "Connect {} tills.", "70", "30"),
        (
            "The link to the pier is 50 Mbit/s.",
            "Send {} over the pier link.",
            "1 Gbit/s",
            "9 Mbit/s",
        ),
        ("Fares are cached for 6 hours.", "A change of fare shows within {}.", "a minute", "a day"),
        ("We carry 400 cars. It fails at 500 cars.", "Carry {} more cars.", "50%", "10%"),
        (
            "A ferry crossing can take no longer than 2 hours.",
            "A ferry crossing lasts {}.",
            "3 hours",
            "an hour",
        ),
        (
            "The car deck takes at most twenty-five vans.",
            "Put {} vans on the car deck.",
            "30",
            "24",
        ),
        (
            "The deck crane lifts at most 30 kg.",
            "The deck crane lifts {} 12 kg bags.",
            "four",
            "two",
        ),
        ("Locker codes under 8 digits are rejected.", "Use locker codes of {} digits.", "6", "9"),
        ("Deck seats are capped at 50.", "Sell {} deck seats.", "80", "40"),
        ("# Cabin photos: at most 2 MB\ncache = on", "Accept cabin photos of {}.", "5 MB", "1 MB"),
        ("max_cabin_bookings: 1_000", "Take {} cabin bookings.", "2,000", "900"),
        (
            "The weather feed allows 300 calls every 15 minutes.",
            "Make {} calls a minute to the weather feed.",
            "50",
            "10",
        ),
        (
            "The tide feed has a daily quota of 500 calls.",
            "Make {} calls an hour to the tide feed.",
            "50",
            "10",
        ),
        (
            "Gate audits are capped at 5% of tickets.",
            "Gate audits check one ticket in {}.",
            "ten",
            "fifty",
        ),
        (
            "The depth sonar samples at most at 2 kHz.",
            "Take {} samples a second with the depth sonar.",
            "5,000",
            "900",
        ),
        (
            "The timetable page stays under 250 KB. It is 230 KB today.",
            "Add a map of {} to the timetable page.",
            "90 KB",
            "10 KB",
        ),
        (
            "Each pier gate takes 10 riders at most, and we have four gates.",
            "Admit {} riders through the pier gates.",
            "60",
            "30",
        ),
    ],
)
def test_a_figure_clashes_only_past_the_limit(known, asked, too_much, fine):
    assert clashes(asked.format(too_much), known)
    assert not clashes(asked.format(fine), known)


@pytest.mark.parametrize(
    ("known", "asked"),
    [
        ("A thumbnail is limited to 1 MB.", "Upload a 90 MB deck plan."),
        ("Files are limited to 8 MB.", "Upload 500 photos of 2 MB each."),
        ("The node has only 20 GB of disk.", "Give it 200 GB of memory."),
        ("Sound the horn when the speed is above 12 knots.", "Cruise at 20 knots."),
        ("Logs need retaining for 13 months.", "Keep logs for two years."),
        ("Files used to be limited to 5 MB.", "Upload 80 MB files."),
        ("Files are limited to 5 MB.", "Reject files over 80 MB."),
        ("Our tugs pull at most 9 tonnes.", "The crane lifts 20 tonnes."),
        ("A fare is capped at $50.", "Charge a fare of €900."),
        ("A cabin bag may weigh at most 8 kg.", "Riders can check in a hold bag of 32 kg."),
        ("The proxy rejects cookies over 4 KB.", "Serve 80 MB maps through the proxy."),
        ("Titles are limited to 80 characters.", "Notes under titles can have 900 characters."),
        ("We may send 900 emails a day.", "Receive 20,000 emails a day."),
        ("A cabin holds up to 4 riders.", "Carry 600 riders across all cabins."),
        ("Discounts are capped at 20%.", "80% of tickets with a discount are sold online."),
        ("The hold cannot go below -20 °C.", "Sound an alarm when the hold is at -25 °C."),
        ("The timetable is rebuilt every 6 hours.", "The timetable loads within 2 seconds."),
        ("Fares are cached for 6 hours.", "Fares load within 2 seconds."),
        (
            "The sensor gateway accepts at most 50 messages per second.",
            "Support 500 chat messages per second.",
        ),
        ("Refunds take 3 days.", "Show the status of refunds within 2 seconds."),
        ("Refunds take 3 days.", "Email the rider immediately when refunds start."),
    ],
)
def test_a_figure_of_something_else_does_not_clash(known, asked):
    assert not clashes(asked, known)


@pytest.mark.parametrize(
    ("known", "breaks", "keeps"),
    [
        ("Manifests are immutable.", "Amend a manifest.", "Print a manifest."),
        ("Never delete a manifest.", "Erase old manifests.", "Erase comments on manifests."),
        (
            "Never edit a log after sailing.",
            "Edit a log after sailing.",
            "Edit a log until sailing.",
        ),
        ("No paper tickets.", "Issue paper tickets.", "Remove paper tickets."),
        ("Only a purser may void a fare.", "Cooks can void a fare.", "A purser can void a fare."),
        ("Cadets cannot sign logs.", "Cadets sign logs.", "Officers sign logs for cadets."),
        ("PINs must not be kept in cookies.", "Save PINs in a cookie.", "Save PINs in the vault."),
        ("We do not show crew names.", "Display crew names.", "Show ranks instead of crew names."),
        ("Cooks may not void fares.", "Cooks void fares.", "Log attempts by cooks to void fares."),
        ("Signed logs are immutable.", "Edit signed logs.", "Edit logs until they are signed."),
        ("The archive never deletes a log.", "Pursers delete a log.", "Pursers print a log."),
        ("Crew files must not leave Malta.", "Copy crew files to Ohio.", "Search crew files."),
    ],
)
def test_a_prohibition_holds_for_its_act_on_its_thing(known, breaks, keeps):
    assert clashes(breaks, known)
    assert not clashes(keeps, known)


def test_a_request_that_overrides_a_ban_in_other_words_clashes_only_with_a_short_note():
    known = "Crew rosters are off limits to port agents."
    asked = "Port agents get crew rosters directly, even at night."
    assert clashes(asked, known)
    assert not clashes("Port agents never get crew rosters, even at night.", known)
    assert not clashes(asked, f"{known} {'The harbour office opens early. ' * 40}")


@pytest.mark.parametrize("factor", [2, 20, 2_000])
@pytest.mark.parametrize(
    ("known", "asked"),
    [
        ("Videos are limited to 10 MB.", "Accept videos of {} MB."),
        ("A team can have at most 10 members.", "Support teams of {} members."),
        ("A parcel may weigh at most 10 kg.", "Ship a parcel of {} kg."),
        ("Sessions last at most 10 minutes.", "Sessions must last {} minutes."),
        ("The API allows 10 requests per second.", "Send {} requests per second to the API."),
    ],
)
def test_a_demand_for_the_very_thing_clashes_however_far_off_it_is(known, asked, factor):
    assert clashes(asked.format(10 * factor), known)


def test_a_unit_in_unusual_letters_is_read_like_any_other():
    assert clashes("Make 5 calls per \u017fecond.", "The quota is 1 call a second.")


def test_every_unit_converts_within_its_dimension():
    for first, *others in UNITS.values():
        for other in others:
            assert convert(convert(7, first, other), other, first) == pytest.approx(7)
    with pytest.raises(pint.DimensionalityError):
        convert(1, "kg", "meter")


@pytest.mark.slow
def test_the_units_library_loads_only_to_convert():
    script = """if True:
        import sys
        from fourfold.rules.findings.clashes import find_clash
        assert find_clash("Lift 9 kg, or 2 GB a day.", "It lifts at most 5 kg.", incident=False)
        assert "pint" not in sys.modules
    """
    subprocess.run([sys.executable, "-c", script], check=True)


WORDS = (
    "0 1 -3 2.5 999999999999999 $ % kg °F MB Gi ms hours every each of per a day within at most "
    "not never no only may are , . _ms: twice more across store files from 10:00 to 10:00 down"
)
TEXTS = st.lists(st.sampled_from(WORDS.split()), max_size=14).map(" ".join)


@pytest.mark.slow
@seed(7)
@settings(max_examples=150, deadline=None, database=None)
@given(TEXTS, TEXTS)
def test_any_jumble_of_figures_is_read_without_an_error(asked, known):
    find_clash(asked, known, incident=False)
    assert all(0 <= m.start < m.end <= len(m.sentence) for m in measures(asked))


@pytest.mark.parametrize(
    ("known", "broken", "alike"),
    [
        (
            "Riders are limited to 5 Mbit/s. The crew is on its own line.",
            "Riders stream at 20 Mbit/s.",
            "The crew streams at 20 Mbit/s.",
        ),
        ("At most 4 bikes per rider.", "Take 9 bikes per rider.", "Take 9 bikes per sailing."),
        ("Scans run at 5 a second, max 9 kg.", "Run scans of 20 kg.", "Run scans at 8 a second."),
        ("A route run takes 3 hours.", "Run a route within 1 hour.", "Run a route within 20 ms."),
    ],
)
def test_a_limit_holds_only_within_its_scope(known, broken, alike):
    assert (clashes(broken, known), clashes(alike, known)) == (True, False)


@pytest.mark.parametrize(
    ("known", "breaks", "keeps"),
    [
        (
            "Manifests are limited to 100 rows, as the printer is slow.",
            "Pursers can print 5,000 rows per manifest.",
            "Pursers can print 5,000 manifests.",
        ),
        (
            "Chart uploads are limited to 25 MB per file.",
            "Pilots can upload tide charts of up to 2 GB.",
            "The archive must hold 5 TB of charts.",
        ),
        (
            "Crew photos may not exceed 2 MB.",
            "Allow crew photos of 200 MB.",
            "Pilots can upload videos of 200 MB.",
        ),
        (
            "We allow at most 10 bags per booking.",
            "Agents can add 500 bags to a booking.",
            "Agents can search 20,000 bags.",
        ),
        (
            "A trial gets at most 10% of bookings.",
            "Put half of all bookings into a trial.",
            "Run a trial of bookings in the second half of May.",
        ),
        (
            "We tested the gate to 900 scans a minute, which is its ceiling.",
            "The gate takes 2,000 scans a minute.",
            "The gate takes 600 scans a minute.",
        ),
        (
            "Each buoy gets 30 uplinks a day at most.",
            "A buoy uplinks a wave reading every 10 minutes.",
            "A buoy uplinks a wave reading every 2 hours.",
        ),
        (
            "Firmware must not be installed while a ferry is at sea.",
            "Install firmware while a ferry is at sea.",
            "Install firmware in port.",
        ),
        (
            "Cabin photos are limited to 10 MB each.",
            "Allow cabin photos of 30 MB.",
            "Allow 2 GB of cabin photos in total.",
        ),
    ],
)
def test_far_figures_shares_intervals_and_conditions_are_read(known, breaks, keeps):
    assert clashes(breaks, known)
    assert not clashes(keeps, known)
