"""How long each view of the page takes to draw, on a store that is already filled.

    python -m benchmarks.page STORE "A question" path/of/a/file ADR-7 [--shots FOLDER]

Each view is loaded afresh in Chromium, scripts and all, from a running `fourfold ui`. CPU time is
that of the server and of the page's main thread, which a busy machine hardly lengthens.
Linux only.
"""

import argparse
import os
import statistics
import subprocess
import time
from pathlib import Path
from urllib.parse import quote

from playwright.sync_api import sync_playwright

from tests.command import PROGRAM
from tests.web import chromium

LOOKS = {
    "light": {"viewport": {"width": 1366, "height": 800}},
    "dark": {"viewport": {"width": 1366, "height": 800}, "color_scheme": "dark"},
    "phone": {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True},
}
#: Counted by the page, from the start of the navigation.
STOPWATCH = """
new MutationObserver(() => {
  if (document.querySelector("main[aria-busy=false]")) window.drawn ??= performance.now();
}).observe(document, { subtree: true, attributeFilter: ["aria-busy"] });
"""


def cpu_of(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def load(context, address, server, shot=None):
    """Seconds until it is drawn, of the server's CPU, and of the page's."""
    with context.new_page() as page:
        page.add_init_script(STOPWATCH)
        tools = context.new_cdp_session(page)
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})
        before = cpu_of(server.pid)
        page.goto(address)
        page.wait_for_selector(chromium.DRAWN)
        served = cpu_of(server.pid) - before
        if page.locator(".state.failed").count():
            raise SystemExit(f"{address}: {page.inner_text('.state.failed')}")
        metrics = {m["name"]: m["value"] for m in tools.send("Performance.getMetrics")["metrics"]}
        if shot:
            page.screenshot(path=shot)
        return page.evaluate("drawn") / 1000, served, metrics["TaskDuration"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("store", "question", "path", "note"):
        parser.add_argument(name)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--shots", type=Path, help="Also save each view in each look.")
    given = parser.parse_args()
    views = {
        "start": "why",
        "question": f"why?q={quote(given.question)}",
        "path": f"why?q={quote(given.path)}",
        "note": f"note?id={quote(given.note)}",
    } | {name: name for name in ("review", "coverage", "timeline", "health")}
    command = [PROGRAM, "ui", "--no-browser", "--store", given.store]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            measure(server, views, given.runs, given.shots)
        finally:
            server.terminate()


def measure(server, views, runs, shots):
    base = server.stdout.readline().strip()
    time.sleep(5)  # As long as it takes to type a question; the model loads meanwhile.
    with sync_playwright() as playwright, chromium.launch(playwright) as browser:
        contexts = {look: browser.new_context(**options) for look, options in LOOKS.items()}
        print("| view | median | slowest | server CPU | page CPU |\n|---|---|---|---|---|")
        for name, view in views.items():
            address = f"{base}#/{view}"
            loads = [load(contexts["light"], address, server) for _ in range(runs)]
            wall, served, drawn = map(statistics.median, zip(*loads, strict=True))
            figures = (wall, max(loads)[0], served, drawn)
            print(f"| {name} | {' | '.join(f'{one:.2f} s' for one in figures)} |", flush=True)
            for look, context in contexts.items() if shots else ():
                load(context, address, server, shots / f"{name}-{look}.png")


if __name__ == "__main__":
    main()
