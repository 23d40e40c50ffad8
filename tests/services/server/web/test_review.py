"""Review in real Chromium: no verdict by accident."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from fourfold.admin.hosting import Host
from tests.library import notes
from tests.library.notes import add, between, decision, incident
from tests.library.retention.days import captured
from tests.services.server.web import site
from tests.services.server.web.chromium import DRAWN

pytestmark = pytest.mark.slow

expect.set_options(timeout=30_000)  # A busy CI machine is slow, not wrong.

PHONE = {"viewport": {"width": 390, "height": 720}}
READY = f"{DRAWN} .matters:not(.paused)"


def button(within, name):
    return within.get_by_role("button", name=name)


def tab(page, name):
    return page.get_by_role("link", name=name, exact=True)


def press(page, key, then):
    page.wait_for_selector(READY)
    page.keyboard.press(key)
    expect(page.locator(".matter[data-status=waiting]:focus")).to_contain_text(then)


def assert_accessible(page):
    page.evaluate(Axe().axe_script)
    found = page.evaluate("axe.run({ resultTypes: ['violations'] }).then(r => r.violations)")
    assert [one["id"] for one in found if one["impact"] in ("serious", "critical")] == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def actions(memory):
    """Oldest first."""
    past = reversed(memory.verdicts().verdicts)
    return [(v.choices[0].action, len(v.choices), v.choices[0].standing) for v in past]


def only_these_doubts(memory, links):
    """The local judge has doubts of its own."""
    memory.catch_up()
    wanted = {link.ends for link in links}
    own = [one.link for one in memory.agenda("link", limit=999).matters]
    memory._store.commit(
        memory._project, site.Change(dropped_links=[k for k in own if k.ends not in wanted])
    )


@pytest.fixture
def many(empty):
    """One group of 24 proposed links, from ADR-100 down."""
    memory, numbers = empty.memory, range(100, 124)
    memory.record([site.UNMET, *(decision(f"Rule{n}", f"ADR-{n}", "2025-02-01") for n in numbers)])
    only_these_doubts(
        memory, [site.propose(memory, "LIB-7", f"ADR-{n}", 1.45 - n / 100) for n in numbers]
    )
    return memory


def test_every_topic_is_settled_and_taken_back_from_the_keyboard(empty, visit):
    memory = empty.memory
    add(memory, notes.CEILING, notes.DEMAND, site.UNASKED, site.UNMET, site.FLOOD)
    for status in (429, 503):
        memory.add(captured(f"We wait when the status is {status}."))
    site.suggest(memory, "Shelve returns before noon.")
    for name in ("Kim Ode", "Kim Park"):
        memory.name_subject(name, "person", ["Kim"])
    add(memory, incident("Kim unplugged a scanner.", "INC-8", "2025-05-01"))
    only_these_doubts(memory, [site.propose(memory, "INC-2", "ADR-9")])
    page = visit(f"review?key={empty.key}")
    assert "key" not in page.url
    press(page, "r", then="may contradict")
    press(page, "s", then="Shelve returns")
    press(page, "s", then="puts a caveat on the decision")
    press(page, "a", then="Kim unplugged")
    expect(page.locator(".matter", has_text="puts a caveat")).to_contain_text("It revised 1 note.")
    page.wait_for_selector(READY)
    page.keyboard.press("a")  # Which Kim it was settles the other too.
    expect(page.locator("[data-status=gone]")).to_contain_text("Kim unplugged")
    expect(tab(page, "Subjects 0")).to_be_visible()
    assert [action for action, *_ in actions(memory)] == ["dismiss", "accept", "share"] + [
        "accept"
    ] * 2
    for then in ("Kim unplugged", "Water leaked", "Shelve returns", "may contradict", "Conflict"):
        press(page, "u", then)
        expect(page.locator(".matter:focus")).to_be_in_viewport(ratio=0.9)
    expect(tab(page, "Subjects 2")).to_be_visible()
    expect(tab(page, "Findings 1")).to_be_visible()
    assert between(memory, "INC-2", "ADR-9") == {("affects", "proposed")}
    assert not memory.search("shelve").notes


def test_no_verdict_comes_twice_or_falls_on_an_item_out_of_sight(many, visit):
    page = visit("review", **PHONE)
    cards = page.locator(".matter")
    expect(button(cards.first, "Reject")).to_be_in_viewport()
    place = cards.nth(1).bounding_box()
    # A double-click whose second half comes after the server has answered.
    button(cards.first, "Reject").hover()
    for clicks in (1, 2):
        page.mouse.down(click_count=clicks)
        page.mouse.up(click_count=clicks)
        expect(cards.first).to_contain_text("Rejected.")
    assert cards.nth(1).bounding_box() == place

    # A key that bounces just as the selection moves on, and is then held down.
    page.wait_for_selector(READY)
    cards.nth(1).evaluate("card => (card.focus(), card.scrollIntoView())")
    cards.nth(2).evaluate(
        """card => card.addEventListener("focus", () => queueMicrotask(() =>
          card.dispatchEvent(new KeyboardEvent("keydown", { key: "a", bubbles: true }))))"""
    )
    page.keyboard.down("a")
    expect(cards.nth(2)).to_be_focused()
    page.wait_for_selector(READY)
    page.keyboard.down("a")
    page.keyboard.up("a")

    cards.nth(12).evaluate("card => card.scrollIntoView({ block: 'center' })")
    page.keyboard.press("r")
    expect(page.locator(".matter:focus")).to_be_in_viewport(ratio=0.9)
    expect(page.locator("[data-status=sending], [data-status=settled]")).to_have_count(2)
    assert actions(many) == [("reject", 1, "standing"), ("accept", 1, "standing")]

    # Two items have left the queue and two have moved up, so Next has the two never shown.
    expect(cards).to_have_count(22)
    page.get_by_role("link", name="Next").click()
    expect(cards).to_contain_text(["Rule122", "Rule123"])
    expect(cards).to_have_count(2)
    expect(page.get_by_role("link", name="Next")).to_have_count(0)


def test_a_slow_server_and_a_colleague_change_no_other_verdict(many, visit):
    page, held = visit("review"), []
    cards = page.locator(".matter")
    press(page, "r", then="Rule101")
    page.wait_for_selector(READY)
    page.route("**/api/verdicts", lambda route: held.append(route), times=1)
    for key in "aaur":
        page.keyboard.press(key)
    expect(cards.nth(1)).to_contain_text("Taking back")
    while not held:
        page.wait_for_timeout(10)
    held[0].continue_()
    expect(button(cards.nth(1), "Accept")).to_be_visible()
    assert actions(many) == [("reject", 1, "standing"), ("accept", 1, "taken_back")]

    expect(tab(page, "All 23")).to_be_visible()
    expect(page.locator(".choosing")).to_contain_text("23 would change an answer")
    many.link("LIB-7", "ADR-101", accept=False)
    page.keyboard.press("a")
    expect(cards.nth(1).get_by_role("alert")).to_contain_text("was rejected by ann")
    expect(tab(page, "All 22")).to_be_visible()
    page.keyboard.press("u")
    expect(page.locator("#toast")).to_contain_text("nothing to take back")
    assert between(many, "LIB-7", "ADR-100") == between(many, "LIB-7", "ADR-101")

    # The same on a note's page, which was drawn before the colleague's verdict.
    page.goto("/#/note?id=ADR-102")
    page.get_by_text("Evidence").first.click()
    many.link("LIB-7", "ADR-102", accept=False)
    button(page, "Accept").click()
    expect(page.locator("#toast")).to_contain_text("was rejected by ann")
    assert between(many, "LIB-7", "ADR-102") == {("decided_by", "rejected")}


def test_pages_filters_groups_and_the_history(many, visit):
    page = visit("review", **PHONE)
    cards = page.locator(".matter")
    page.get_by_role("link", name="Next").click()
    expect(cards).to_have_count(4)
    expect(cards.first).to_be_in_viewport()
    page.get_by_role("searchbox").fill("rule11")
    page.keyboard.press("Enter")
    expect(cards).to_have_count(10)
    page.get_by_role("searchbox").fill("zzzz")
    page.get_by_label("Effect").select_option("answer")
    expect(cards).to_have_count(0)
    page.go_back()
    expect(cards).to_have_count(10)
    expect(page.get_by_role("searchbox")).to_have_value("rule11")
    expect(page.get_by_label("Effect")).to_have_value("")

    page.wait_for_selector(DRAWN)
    button(cards.nth(5), "Accept").click()
    expect(cards.nth(6)).to_be_focused()
    cards.nth(6).scroll_into_view_if_needed()
    place = cards.nth(6).bounding_box()
    page.keyboard.press("o")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Overdue fines")
    page.go_back()
    expect(cards.nth(6)).to_be_focused()
    page.wait_for_selector(DRAWN)
    assert cards.nth(6).bounding_box() == place
    expect(cards.nth(5)).to_contain_text("Accepted.")

    cards.nth(6).get_by_role("link", name="See all 23 alike").click()
    expect(cards.first.get_by_role("checkbox")).to_be_checked()
    cards.first.get_by_role("checkbox").uncheck()
    page.locator(".together").evaluate("bar => bar.scrollIntoView({ block: 'end' })")
    expect(cards.last.get_by_role("checkbox")).to_be_checked()
    ticked = page.locator(":checked").count()
    assert 1 < ticked < 10  # Those in the middle were never on screen.
    button(page, f"Reject these {ticked}").click()
    expect(button(page, f"Undo all {ticked}")).to_have_count(ticked)
    assert between(many, "LIB-7", "ADR-100") == {("decided_by", "proposed")}
    assert_accessible(page)

    page.goto("/#/health")
    page.get_by_role("link", name=f"{23 - ticked} to review").click()
    expect(tab(page, f"Links {23 - ticked}")).to_be_visible()
    page.get_by_role("link", name="History").click()
    page.reload()
    button(cards.last, "Take back").click()
    expect(cards.last).to_contain_text("taken back")
    assert_accessible(page)
    assert actions(many) == [("accept", 1, "taken_back"), ("reject", ticked, "standing")]


def test_a_revoked_token_is_forgotten_with_what_it_showed(served, visit):
    token = served.token("omar")
    page = visit("review")
    page.get_by_label("Token", exact=True).fill(token)
    page.get_by_label("Remember it").check()
    page.keyboard.press("Enter")
    expect(page.locator(".matter").first).to_contain_text("Conflict")
    Host(served.memory).revoke("omar")
    button(page, "Dismiss").click()
    expect(page.locator("main")).to_contain_text("That token was not accepted")
    expect(button(page, "Forget token")).to_be_hidden()
    assert token not in page.evaluate(
        "JSON.stringify([{ ...localStorage }, { ...sessionStorage }])"
    )
    assert notes.raised(served.memory) == ["conflict"]
