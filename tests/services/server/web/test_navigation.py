"""Dates, Back and the reader's place, in real Chromium."""

import pytest
from playwright.sync_api import expect

from tests.library.notes import decision
from tests.services.server.web.chromium import DRAWN, PHONE, button, go

pytestmark = pytest.mark.slow


def test_back_undoes_a_date_and_repeats_no_request(served, visit):
    page, asked = visit("why"), []
    page.on("request", lambda request: "/api/" in request.url and asked.append(request.url))
    for view, label in (("why?q=ADR-1", "As of"), ("coverage", "As of"), ("timeline", "To")):
        go(page, view)
        field = page.get_by_label(label, exact=True)
        with page.expect_response("**=2025-03-01*"):
            field.fill("2025-03-01")
        page.wait_for_selector(DRAWN)
        expect(field).to_be_focused()
        asked.clear()
        page.go_back()
        expect(field).to_have_value("")
        page.wait_for_selector(DRAWN)
        assert page.url.partition("#/")[2] == view
        assert len(asked) == len({url.partition("?")[0] for url in asked}) > 0


def test_nothing_that_was_typed_or_clicked_is_lost(served, visit):
    page = visit("why?q=ADR-1")
    question, date = page.get_by_role("searchbox"), page.get_by_label("As of")
    question.fill("LIB-1")
    date.fill("2025-03-01")
    expect(page).to_have_title("LIB-1 · Fourfold")
    expect(page.locator(".notice")).to_contain_text("1 Mar 2025")

    question.fill("ADR-9")
    date.press_sequentially("04042025")
    button(page, "Ask").click()
    expect(page).to_have_title("ADR-9 · Fourfold")
    expect(page.locator(".notice")).to_contain_text("4 Apr 2025")

    page.wait_for_selector(DRAWN)
    date.press_sequentially("06012025")
    expect(page.locator(".field.pending")).to_be_visible()
    page.keyboard.press("Tab")
    page.locator(".lead").click(position={"x": 8, "y": 8})
    expect(page.locator(".notice")).to_contain_text("1 Jun 2025")
    page.wait_for_selector(DRAWN)
    date.press_sequentially("07012025")
    page.go_back()
    expect(page.locator(".notice")).to_contain_text("4 Apr 2025")
    page.wait_for_selector(DRAWN)
    expect(date).to_have_value("2025-04-04")

    held = []
    page.route("**/api/why*", lambda route: held.append(route))
    with page.expect_request("**/api/why*"):
        date.fill("2025-05-05")
    question.fill("typed while the server thinks")
    held[0].continue_()
    expect(page.locator(".notice")).to_contain_text("5 May 2025")
    expect(question).to_have_value("typed while the server thinks")


def test_back_and_a_reload_return_to_the_same_place(empty, visit):
    empty.memory.record(decision(f"Choice {n}", f"ADR-{n}", f"{2000 + n}-01-01") for n in range(26))
    page = visit("timeline", **PHONE)
    button(page, "Show more").click()
    link = page.locator("a.title").get_by_text("Choice 2", exact=True)
    link.scroll_into_view_if_needed()
    scrolled = page.evaluate("scrollY")
    assert scrolled > 1_000
    link.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Choice 2")
    page.wait_for_selector(DRAWN)
    assert page.evaluate("scrollY") == 0
    for leave in (page.go_back, page.reload):
        leave()
        expect(link).to_be_focused()
        assert page.evaluate("scrollY") == scrolled
