"""How long each view of the page takes to draw, on a store that is already filled.

    python -m benchmarks.page STORE "A question" path/of/a/file ADR-7 [--shots FOLDER]

It runs `fourfold ui` in the store's checkout, opens the page in Chromium, and goes to each view in
turn. CPU time is that of the server with its git commands, and of the page's main thread, which a
busy machine lengthens less. Linux only.
"""

import argparse
import os
import statistics
import subprocess
import time
from functools import partial
from pathlib import Path
from urllib.parse import quote

from playwright.sync_api import sync_playwright

from tests.services.server.web import chromium
from tests.support.command import PROGRAM

LOOKS = {
    "light": {"viewport": {"width": 1366, "height": 800}},
    "dark": {"viewport": {"width": 1366, "height": 800}, "color_scheme": "dark"},
    "phone": {"viewport": chromium.PHONE["viewport"], "is_mobile": True, "has_touch": True},
}
#: Milliseconds from a change of address until its view has been painted.
GO = """view => new Promise(done => {
  const main = document.querySelector("main"), start = performance.now();
  new MutationObserver(() => main.ariaBusy === "false" && done(performance.now() - start))
    .observe(main, { attributeFilter: ["aria-busy"] });
  location.hash = "#/" + view;
})"""


def cpu_of(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def time_view(page, tools, server, act):
    """Return the seconds until a view is drawn, and the server's and the page's CPU seconds."""

    def used():
        metrics = {m["name"]: m["value"] for m in tools.send("Performance.getMetrics")["metrics"]}
        return cpu_of(server.pid), metrics["TaskDuration"]

    before, milliseconds = used(), act()
    page.wait_for_selector(".trying", state="detached")  # The start page's questions come later.
    after = used()
    if page.locator(".state.failed").count():
        raise SystemExit(f"{page.url}: {page.inner_text('.state.failed')}")
    return milliseconds / 1000, after[0] - before[0], after[1] - before[1]


def reload(page):
    page.reload()
    page.wait_for_selector(chromium.DRAWN)
    return page.evaluate("performance.now()")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("store", "question", "path", "note"):
        parser.add_argument(name)
    parser.add_argument("--checkout", type=Path, default=Path())
    parser.add_argument("--incident", help="Also time what changed before this one.")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--shots", type=Path, help="Also save each view in each look.")
    given = parser.parse_args()
    views = {
        "start": "why",
        "question": f"why?q={quote(given.question)}",
        "path": f"why?q={quote(given.path)}",
        "file": f"file?path={quote(given.path)}",
        "note": f"note?id={quote(given.note)}",
    } | {name: name for name in ("review", "coverage", "timeline", "health")}
    if given.incident:
        views["incident"] = f"timeline?incident={quote(given.incident)}"
    command = [PROGRAM, "ui", "--no-browser", "--store", given.store]
    with subprocess.Popen(command, cwd=given.checkout, stdout=subprocess.PIPE, text=True) as server:
        try:
            measure(server, views, given.runs, given.shots)
        finally:
            server.terminate()


def measure(server, views, runs, shots):
    base, _, key = server.stdout.readline().strip().partition("#/")
    time.sleep(5)  # As long as it takes to type a question; the model loads meanwhile.
    with sync_playwright() as playwright, chromium.launch(playwright) as browser:
        page = browser.new_page(**LOOKS["light"])
        page.goto(f"{base}#/health{key}")
        page.wait_for_selector(chromium.DRAWN)
        tools = page.context.new_cdp_session(page)
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})
        acts = {name: partial(page.evaluate, GO, view) for name, view in views.items()}
        rounds = [
            [time_view(page, tools, server, act) for act in acts.values()] for _ in range(runs)
        ]
        print("| view | median | slowest | server CPU | page CPU |\n|---|---|---|---|---|")
        for name, visits in zip(acts, zip(*rounds, strict=True), strict=True):
            wall, served, drawn = map(statistics.median, zip(*visits, strict=True))
            figures = (wall, max(visits)[0], served, drawn)
            print(f"| {name} | {' | '.join(f'{one:.2f} s' for one in figures)} |")
        loading = statistics.median(reload(page) for _ in range(runs)) / 1000
        print(f"\nLoading the page afresh, scripts and all, at its last view: {loading:.2f} s.")
        for look, options in LOOKS.items() if shots else ():
            page = browser.new_page(**options)
            page.goto(f"{base}#/health{key}")
            for name, view in views.items():
                page.goto(f"{base}#/{view}")
                reload(page)
                page.screenshot(path=shots / f"{name}-{look}.png")


if __name__ == "__main__":
    main()
