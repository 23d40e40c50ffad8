import pytest

from fourfold.text.feedback import asks_for_nothing, find_dropping_sentence, keeps
from fourfold.text.supersession import (
    find_change_of_course,
    find_replacing_sentence,
    supersession_direction,
)

DROPS = [
    "We have decided not to build the kiosk.",
    "Kiosk: descoped",
    "Resolution: won't fix.",
    "The kiosk project is cancelled.",
    "We don't need the kiosk any more.",
    "Sales fell, so scrap the kiosk.",
    "Please consider PIER-4 withdrawn.",
    "We are giving up on the kiosk.",
    "The board voted, five to two, to shelve the kiosk.",
    "Time to pull the plug on it.",
    "There will be no kiosk after all.",
    "Closing this as rejected.",
]
DROPS_NOTHING = [
    "My booking is cancelled.",
    "Two calls were dropped.",
    "We removed the app from our phones.",
    "We pulled the figures for May.",
    "We no longer need to restart it.",
    "We are dropping the kiosk for now.",
    "We won't ship the kiosk until May.",
    "I suggest we abandon the kiosk.",
    "Should we scrap the kiosk?",
    "Cancel button is too small.",
    "Don't forget the kiosk.",
    "There is a rumour that the kiosk is being axed.",
    "Please don't pull the plug on it.",
]


def test_only_plain_words_about_planned_work_drop_it():
    assert list(filter(find_dropping_sentence, DROPS + DROPS_NOTHING)) == DROPS


def test_thanks_and_questions_ask_for_nothing():
    content = ["Works really well, thanks.", "Where is this described?", "No changes needed."]
    others = ["Thanks, but it is too slow.", "Could we add Welsh?", "Only 2% of riders use it."]
    others += ["Riders are not happy with it."]
    assert list(filter(asks_for_nothing, content + others)) == content


def test_a_decision_ends_the_one_that_it_describes():
    ends = [
        "This takes the place of the paper tickets.",
        "We are phasing out paper tickets.",
        "Paper tickets are discontinued.",
        "Paper tickets go away entirely.",
        "Obsoletes: RFC-4.",
        "Paper tickets have run their course.",
        "Read RFC-4 as history.",
    ]
    others = [
        "Torn paper tickets are dropped.",
        "Paper tickets are out of stock.",
        "We could add an app, and retire paper tickets.",
        "At the time of retiring paper tickets, Malta had none.",
        "We will replace the old tokens and tickets with paper.",
        "It follows RFC-4.",
        "We priced replacing paper tickets.",
        "An app was pitched as a successor to RFC-4.",
        "An app replaces paper tickets for staff. RFC-4 stands.",
    ]
    old = "Paper tickets", "Riders buy paper tickets at the pier.", "RFC-4"
    assert [text for text in ends + others if find_replacing_sentence(text, *old)] == ends


@pytest.mark.parametrize(
    ("text", "by_decision", "by_another"),
    [
        ("This supersedes ADR-1.", True, True),
        ("ADR-1 is deprecated.", True, None),
        ("ADR-1 should be regarded as obsolete.", True, None),
        ("This rescinds ADR-1.", True, None),
        ("ADR-1 is deprecated in favour of the app.", None, None),
        ("ADR-1 is retired if the trial works.", None, None),
        ("We replace polling, as per ADR-1.", None, None),
    ],
)
def test_a_decision_has_more_ways_to_end_what_it_cites(text, by_decision, by_another):
    at = text.index("ADR-1")
    found = [supersession_direction(text[:at], text[at:], by_decision=by) for by in (True, False)]
    assert found == [by_decision, by_another]


@pytest.mark.parametrize(
    ("text", "with_same_need", "without"),
    [
        ("From now on riders tap a bank card.", True, False),
        ("We are reversing our first choice.", True, True),
        ("From now on paper tickets are blue.", False, False),
        ("We will remove the bench.", False, False),
        ("From now on riders may tap a card. The pier still sells tickets.", False, False),
    ],
)
def test_a_change_of_course_ends_a_decision_without_naming_it(text, with_same_need, without):
    old = "Paper tickets", "Riders buy paper tickets at the pier."
    found = [bool(find_change_of_course(text, *old, same_need=same)) for same in (True, False)]
    assert found == [with_same_need, without]


def test_feedback_may_drop_a_detail_and_keep_the_requirement():
    drop, wanted = "Scrap the chime.", "Riders book a cabin online."
    assert keeps(f"{drop} Booking a cabin stays.", drop, wanted)
    assert not keeps(f"{drop} The cafe stays.", drop, wanted)
