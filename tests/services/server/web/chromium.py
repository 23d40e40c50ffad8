"""The Chromium that is installed here, driven by Playwright."""

import os
import shutil

_NAMES = ("chromium", "chromium-browser", "google-chrome")
#: Otherwise the browser calls its maker at every start.
_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]

#: The view is on the screen, and is the one that the address names.
DRAWN = "main[aria-busy=false]"


def find():
    found = (shutil.which(name) for name in _NAMES)
    return os.environ.get("FOURFOLD_TEST_BROWSER") or next(filter(None, found), None)


def launch(playwright):
    return playwright.chromium.launch(executable_path=find(), args=_QUIET)
