"""The Chromium that is installed here, driven by Playwright."""

import os
import shutil

from axe_playwright_python.sync_playwright import Axe

#: The headless shell runs these tests in a third of the time.
_NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
#: Otherwise the browser calls its maker at every start.
_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]

#: The view is on the screen, and is the one that the address names.
DRAWN = "main[aria-busy=false]"
PHONE = {"viewport": {"width": 390, "height": 720}}


def find():
    found = (shutil.which(name) for name in _NAMES)
    return os.environ.get("FOURFOLD_TEST_BROWSER") or next(filter(None, found), None)


def launch(playwright):
    return playwright.chromium.launch(executable_path=find(), args=_QUIET)


def go(page, view):
    """Within the page, which is quicker than loading it."""
    page.evaluate(
        """view => new Promise(done => {
          addEventListener("hashchange", done, { once: true });
          if (location.hash === "#/" + view) dispatchEvent(new Event("hashchange"));
          else location.hash = "#/" + view;
        }).then(() => null)""",
        view,
    )
    page.wait_for_selector(DRAWN)


def button(within, name):
    return within.get_by_role("button", name=name)


def accessibility_faults(page):
    """What axe finds serious in the view on the screen, and whether that scrolls sideways."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    found = page.evaluate("axe.run({ resultTypes: ['violations'] }).then(r => r.violations)")
    serious = [one for one in found if one["impact"] in ("serious", "critical")]
    is_wide = page.evaluate("document.documentElement.scrollWidth > innerWidth")
    return [(one["id"], node["html"]) for one in serious for node in one["nodes"]] + [
        "wide"
    ] * is_wide
