"""The page, in real Chromium. `visit` also fails on any script error or outside request."""

import re
from itertools import combinations

import pytest
from playwright.sync_api import expect

from tests.library import notes
from tests.library.notes import add, between, commit, decision, edited, get, incident, sha
from tests.services.server.web import site
from tests.services.server.web.chromium import PHONE, accessibility_faults, button, go

pytestmark = pytest.mark.slow

VIEWS = ["why", "why?q=ADR-1", "note?id=ADR-1", "review", "coverage", "timeline", "health"]


def test_why_draws_the_answer_in_four_lanes_with_evidence(served, visit):
    add(served.memory, notes.SUCCESSOR)
    page = visit("why")
    page.get_by_role("searchbox").fill("ADR-1")
    page.keyboard.press("Enter")
    lanes = {"requirements": "renew", "architecture": "SQLite", "code": "writer"}
    for lane, word in (lanes | {"infrastructure": "Kiosks froze"}).items():
        expect(page.locator(f".lane.{lane}")).to_contain_text(word)
    expect(page.locator(".card.past")).to_contain_text(re.compile("SQLite.*superseded.*Caveat"))
    expect(page.locator(".warning.danger")).to_contain_text("Stale code")
    boxes = page.locator(".card, .edge").evaluate_all(
        "all => all.map(e => e.getBoundingClientRect())"
    )
    for a, b in combinations(boxes, 2):
        apart = max(a["left"], b["left"]) >= min(a["right"], b["right"])
        assert apart or max(a["top"], b["top"]) >= min(a["bottom"], b["bottom"])

    button(page, "decided by Keep loans").click()
    page.reload()  # The selected link is in the address too.
    expect(page.get_by_label("Evidence").locator("blockquote")).to_contain_text("for LIB-1")

    page.get_by_label("As of").fill("2025-03-01")
    expect(page.locator(".notice")).to_contain_text("1 Mar 2025")
    expect(page.locator(".card")).to_have_count(2)
    expect(page.locator(".card.past, .caveat, .warning")).to_have_count(0)
    page.go_back()
    expect(page.locator(".card.past")).to_have_count(1)


def test_many_commits_fold_into_one_group(empty, visit):
    steps = (commit(f"Step {n} of ADR-1", sha(str(n)), f"2025-03-0{n}") for n in range(1, 6))
    add(empty.memory, notes.CHOICE, *steps)
    page = visit("why?q=ADR-1")
    expect(page.locator(".lane.code .card")).to_contain_text("5 commits")
    button(page, "5 commits implements").click()
    expect(page.get_by_label("Evidence").locator("blockquote")).to_have_count(5)
    button(page, "Close").click()
    page.get_by_role("link", name="Show all 5").click()
    expect(page.locator(".lane.code .card")).to_have_count(5)


def test_a_rejected_link_stays_gone(served, visit):
    page = visit("why?q=ADR-1")
    button(page, "decided by").click()
    button(page, "Reject").click()
    expect(button(page, "decided by")).to_have_count(0)
    add(served.memory, edited(notes.CHOICE, content="Keep loans in one ledger, as LIB-1 asks."))
    page.reload()
    expect(page.locator(".lane.architecture")).to_contain_text("one ledger")
    expect(page.locator("main")).not_to_contain_text("renew")
    assert between(served.memory, "LIB-1", "ADR-1") == {("decided_by", "rejected")}


def test_a_note_shows_its_text_links_and_history_with_an_undo(served, visit):
    text = "Keep loans in a single **WAL** ledger, for LIB-1."
    add(served.memory, edited(notes.CHOICE, content=text, url="https://wiki.example/1"))
    page = visit("note?id=ADR-1")
    expect(page.get_by_role("link", name="wiki.example")).to_be_visible()
    for relation in ("Decided for", "Implemented by", "Affected by"):
        expect(page.get_by_role("heading", name=relation)).to_be_visible()
    edit = page.locator(".changes > li", has_text="Edited").locator(".difference").last
    expect(edit.locator("del")).to_have_text("SQLite")
    expect(edit.locator("ins")).to_have_text("**WAL**")
    revision = page.locator(".changes > li", has_text="significant incident")
    expect(revision.locator(".cited a")).to_contain_text("Kiosks froze")
    expect(revision.locator("ins").first).to_contain_text("Caveat")
    button(revision, "Undo").click()
    expect(revision).to_contain_text("undone")
    expect(page.locator(".warning.caution")).to_have_count(0)
    assert get(served.memory, "ADR-1").caveats == ()


def test_a_note_full_of_markup_is_text_in_every_view(empty, visit):
    markup = '<img src=x onerror=alert(1)><script>alert(2)</script>"><u>'
    body = (
        f"{markup}\n\n**Bold** [click](javascript:alert(3)) ![pixel](http://pixel.example/p.png)"
        " [mail](mailto:a@b.example)"
        "\n\n| a |\n|:-:|\n| <iframe src=//x.example> |\n\n<style>main{display:none}</style>"
    )
    said = {"title": markup, "tags": [markup], "attributes": {"service": markup, markup: markup}}
    add(
        empty.memory,
        decision(body, "ADR-1", "2025-01-01", url="javascript:alert(4)", author=markup, **said),
        incident(f"{markup} broke ADR-1", markup, "2025-02-01", **said),
        site.UNMET,
    )
    site.propose(empty.memory, "LIB-7", "ADR-1")
    page = visit("note?id=ADR-1")
    expect(page.locator(".prose strong")).to_have_text("Bold")
    expect(page.locator(".prose td")).to_have_text("<iframe src=//x.example>")
    for view in [*VIEWS[:-1], f"note?id={markup}x", f"timeline?service={markup}"]:
        go(page, view)
        expect(page.locator("main")).to_contain_text(markup)
        assert not page.locator("main :is(img, script, iframe, style, u)").count()
        assert not page.locator("main [href]:not([href^='#/'], [href^='http:'])").count()


def test_coverage_says_why_a_ticket_has_no_title_at_an_earlier_date(empty, visit):
    ticket = {"changed": "2025-06-01", "attributes": {"tracker": "github"}}
    add(empty.memory, notes.requirement("Renew a loan online.", "#7", "2025-01-10", **ticket))
    page = visit("coverage?as_of=2025-03-01")
    expect(page.locator("main")).to_contain_text("No title is shown for 1 note")
    expect(page.locator("main")).not_to_contain_text("Renew")


def test_coverage_timeline_and_health(served, visit):
    doubt = site.propose(served.memory, "LIB-7", "ADR-9", 0.62, "accepted")
    page = visit("coverage")
    expect(page.get_by_role("row", name="renew")).to_contain_text(
        re.compile("SQLite.*Stated in the source.*1 commit.*Kiosks")
    )
    page.get_by_role("row", name="Overdue").locator("summary", has_text="62% sure").click()
    expect(page.get_by_text(doubt.reason)).to_be_visible()
    button(page, "Reject").click()
    expect(page.get_by_role("row", name="Overdue")).to_contain_text("No decision")
    page.get_by_role("link", name="Incidents that led to no decision").click()
    expect(page.locator(".panel").first).to_contain_text(re.compile("^Incidents.*Water leaked"))

    page.get_by_role("link", name="Timeline").click()
    expect(page.locator(".day li")).to_have_count(7)
    page.get_by_role("combobox").select_option("kiosk")
    expect(page.locator(".day li")).to_contain_text(["Kiosks", "Release 4", "writer", "SQLite"])
    expect(page.locator("main")).not_to_contain_text("Water leaked")
    page.locator(".track.incident .mark").click()
    expect(page.get_by_label("Incident")).to_contain_text("Kiosks froze")
    expect(page.locator("main")).to_contain_text(re.compile("Nothing changed in the.*Release 4"))

    site.fail_a_job(served.memory, "the model is missing")
    health = served.memory.status()
    figures = (10, health.links["accepted"], 1, sum(queue.waiting for queue in health.jobs))
    page.get_by_role("link", name="Health").click()
    expect(page.locator(".tile strong")).to_have_text([*map(str, figures), "$0.00"])
    expect(page.locator(".fault").first).to_contain_text(
        re.compile("1 job failed.*model is missing")
    )


def test_the_token_is_asked_for_once_and_carries_the_download(served, visit):
    token = served.token(read_only=True)
    page = visit("coverage")
    for attempt, then in (("ff_wrong", "was not accepted"), (token, "Traceability matrix")):
        page.get_by_label("Token", exact=True).fill(attempt)
        page.keyboard.press("Enter")
        expect(page.locator("main")).to_contain_text(then)
    page.reload()
    with page.expect_download() as download:
        button(page, "Download CSV").click()
    assert "LIB-1,Borrowers can renew" in download.value.path().read_text("utf-8")
    go(page, "review")
    page.keyboard.press("r")
    expect(page.get_by_role("alert")).to_have_text("This token can only read")
    assert page.context.cookies() == []
    button(page, "Forget token").click()
    expect(page.locator("main")).to_contain_text("needs a token")


def test_every_view_says_what_to_do_when_it_is_empty_or_fails(empty, visit):
    page = visit("why")
    expect(page.locator(".state")).to_contain_text("fourfold ingest")
    empty.memory.status()  # Now there is a store, with nothing in it.
    for view in [*VIEWS, "elsewhere"]:
        go(page, view)
        expect(page.locator(".state")).to_contain_text(re.compile("ingest|Try|Check"))
    page.route("**/api/**", lambda route: route.abort())
    for view in VIEWS:
        go(page, view)
        expect(page.get_by_role("alert")).to_contain_text("does not answer")
    page.unroute("**/api/**")
    button(page, "Try again").click()
    expect(page.locator(".tile")).to_have_count(5)


@pytest.mark.parametrize("look", [{}, PHONE | {"color_scheme": "dark"}], ids=["laptop", "phone"])
def test_no_view_has_a_serious_axe_violation_or_scrolls_sideways(served, visit, look):
    add(served.memory, notes.SUCCESSOR)
    site.propose(served.memory, "LIB-7", "ADR-9")
    page = visit("why", **look)
    for view in VIEWS:
        go(page, view)
        if "q=" in view:
            page.locator(".edge").first.click()
        assert accessibility_faults(page) == [], view
