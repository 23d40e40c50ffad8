"""The page on an ingested repository, in real Chromium: reasons, their sources, and freshness."""

import re
from datetime import timedelta

import pytest
from playwright.sync_api import expect

from fourfold.model import times
from fourfold_services.ingest.last_read import mark_read
from tests.library.notes import add, decision, get
from tests.services.server.web import site
from tests.services.server.web.chromium import DRAWN, PHONE, accessibility_faults, go
from tests.services.server.web.shop import FORGE, WHY

pytestmark = pytest.mark.slow


def link(within, name):
    return within.get_by_role("link", name=name, exact=True)


def test_an_answer_leads_with_its_whole_reason_and_links_to_the_forge(shop, visit):
    page = visit("why?q=Why does the proxy drop a quicker client?", **PHONE)
    lead = page.get_by_label("Best answer")
    expect(lead.locator("blockquote")).to_have_text(WHY.format(sha=shop.first[:7]))
    expect(lead).to_be_in_viewport(ratio=1)
    assert page.evaluate(
        "[...document.querySelectorAll('.lead *, .card *')]"
        ".every(e => e.scrollHeight <= e.clientHeight + 1 || !e.clientHeight)"
    )
    for name, address in {
        shop.fix[:7]: f"commit/{shop.fix}",
        shop.first[:7]: f"commit/{shop.first}",
        "#12": "pull/12",
        "#7": "issues/7",
        "src/pool.py:12": "blob/HEAD/src/pool.py#L12-L12",
    }.items():
        expect(link(lead, name)).to_have_attribute("href", f"{FORGE}/{address}")

    link(lead, "Raise the timeout (#12)").click()
    expect(link(page.get_by_role("heading", level=1), "#12")).to_be_visible()
    expect(link(page.locator(".prose"), shop.first[:7])).to_be_visible()
    expect(link(page.locator("dl"), "src/pool.py")).to_be_visible()
    link(page, "Show its path").click()
    id = get(shop.site.memory, shop.fix).id
    for _ in ("by the link", "by an address of the last release"):
        expect(page).to_have_title("Why: Raise the timeout (#12) · Fourfold")
        expect(page.get_by_role("searchbox")).to_have_value("")
        go(page, f"why?q={id}")

    page.set_viewport_size({"width": 1280, "height": 800})
    go(page, "why?q=src/pool.py")
    expect(page.locator(".drawn .lane h2")).to_have_text(["Code", "Infrastructure"])
    go(page, "why?q=Why do otters juggle?")
    expect(page.locator("main h2")).to_have_text(["Nothing is known about this"])
    said = "Write `a` instead of ``a``."
    add(shop.site.memory, decision(f"Roles\n\n{said}", "ADR-70", "2025-01-01"))
    go(page, "why?q=ADR-70")
    expect(lead.locator("blockquote")).to_have_text(said)


def test_a_file_has_its_reasons_beside_its_lines(shop, visit):
    page = visit(f"why?q=src/pool.py:999&key={shop.site.key}")
    expect(page.get_by_role("alert")).to_contain_text("src/pool.py has no line 999")
    go(page, "why?q=Why is the timeout a prime?")
    link(page.get_by_label("Best answer"), "pool.py").click()
    expect(page.locator(".row.chosen")).to_contain_text(["A prime"])
    expect(page.get_by_label("Why: Line 11")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator(".evidence")).to_have_count(0)
    expect(link(page, "11")).to_be_focused()
    line, reason = page.locator("[data-line='12']"), page.locator(".reason", has_text="Raise the")
    expect(reason).to_contain_text("quicker client")
    expect(page.locator(".file")).not_to_contain_text("Indent with tabs")
    at, beside = line.bounding_box(), reason.bounding_box()
    assert beside["x"] >= at["x"] + at["width"]
    assert beside["y"] <= at["y"] + at["height"] <= beside["y"] + beside["height"]

    link(line, "12").click()
    history = page.get_by_label("Why: Line 12")
    expect(history.locator("a.title")).to_contain_text(["Raise the", "Connect"])
    expect(link(history, "Line 12")).to_have_attribute("href", re.compile("pool.py#L12-L12$"))
    assert accessibility_faults(page) == []
    page.set_viewport_size(PHONE["viewport"])
    page.emulate_media(color_scheme="dark")
    go(page, "file?path=deploy/values.yaml")
    expect(page.locator(".reason").first).to_contain_text(re.compile("Checkout outage.*line 4"))
    assert accessibility_faults(page) == []

    page.get_by_role("button", name="Forget token").click()
    expect(page.locator(".notice")).to_contain_text("reads no checkout")
    stored = page.locator(".run", has_text="maxConnections: 50")
    expect(stored.locator(".reason")).to_contain_text(["the bank allows few", "Checkout outage"])
    link(stored, "4").click()
    expect(page.get_by_label("Why: Line 4")).to_contain_text("cannot be shown")


def test_the_start_page_and_health_tell_what_the_store_has(shop, visit):
    memory = shop.site.memory
    add(memory, decision("Open a second shop.", "ADR-1", "2999-01-01", status="rejected"))
    page = visit("why")
    expect(page).to_have_title("Why is shop this way? · Fourfold")
    expect(page.locator(".domains .code")).to_contain_text(re.compile("Commit9"))
    expect(page.locator(".domains .requirements")).to_contain_text("fourfold pull github")
    expect(page.locator(".entry .title")).to_contain_text(["Write up", "Checkout", "Greet"])
    expect(page.locator("main")).not_to_contain_text("second shop")
    answers = {
        "Why is worker.maxConnections set to 50?": "the bank allows few",
        "What caused “Checkout outage”?": "the bank refused",
        "Why did we raise the timeout?": "quicker client",
    }
    expect(page.locator(".questions a")).to_contain_text(list(answers))
    for question, words in answers.items():
        link(page, question).click()
        expect(page.get_by_label("Best answer")).to_contain_text(words)
        page.go_back()

    link(page, "Health").click()
    expect(page.locator(".notice")).to_contain_text("has this checkout's last commit")
    expect(page.get_by_role("row", name="acme/shop")).to_contain_text(re.compile("now|minute"))
    for step in range(4):
        shop.repository.commit(f"Step {step}")
    mark_read(memory, "jira", "SHOP", times.now() - timedelta(days=30))
    site.fail_a_job(memory, "the model is missing")
    go(page, "health")
    faults = [
        "1 job failed.*model is missing.*Next.*fourfold doctor",
        "4 commits behind.*Next.*fourfold ingest",
        "tracker SHOP .jira. was last read.*Next.*fourfold pull jira SHOP",
    ]
    expect(page.locator(".fault")).to_have_text(list(map(re.compile, faults)))
    expect(page.get_by_role("row", name="jira")).to_contain_text("30 days ago")
    expect(page.locator("main")).not_to_contain_text("No faults")
    go(page, f"why?q=Why do otters juggle?&key={shop.site.key}")
    expect(page.locator(".state")).to_contain_text("4 commits behind")


def test_the_timeline_shows_what_changed_before_an_incident(shop, visit):
    page = visit("timeline?after=2024-01-06&before=2024-01-08")
    events = page.locator(".day li")
    changes = ["Greet.*Commit", "Released.*Release", "Allow more.*Configuration.*values.yaml"]
    in_order = [re.compile(one) for one in changes]
    expect(events).to_have_count(4)
    for one in in_order:
        expect(events.filter(has_text=one)).to_have_count(1)
    link(page, "Configuration").click()
    expect(events).to_have_text([in_order[2]])
    expect(link(page, "Configuration")).to_be_focused()
    link(page, "Show everything").click()
    link(page, "What changed just before").click()
    expect(events.filter(has_text="Allow more workers")).to_contain_text("Cause")
    expect(events.first).to_contain_text("Greet customers")
    expect(page.locator("main")).not_to_contain_text("Write up the outage")
    page.wait_for_selector(DRAWN)
    assert accessibility_faults(page) == []
    link(page.get_by_label("Incident"), "Checkout outage").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Checkout outage")
    link(page, "What changed just before").click()
    expect(events.first).to_contain_text("Greet customers")

    link(page, "Coverage").click()
    expect(page.locator(".advice .notice")).to_contain_text(
        ["fourfold pull github", "fourfold add"]
    )
