"""What plain git answers to a question: `git log --grep`, and `git log -L` for a line."""

import re

from benchmarks.checkouts import Checkout
from benchmarks.reasons_labels import QUOTED, Question

#: The words that are tried together at first: about as many as somebody would type.
TERMS = 3


def terms_of(question: str) -> list[str]:
    """Pick the words to look for: identifiers first, then the longest."""
    words = dict.fromkeys(re.findall(r"\w+(?:[.-]\w+)*", question))
    return sorted(words, key=lambda word: (not re.search(r".[A-Z_.\d]", word), -len(word)))[:TERMS]


def git_answers(checkout: Checkout, asked: Question, limit: int) -> list[str]:
    """Return commit messages, newest first. While none has all the terms, the last is dropped."""
    if asked.where == "line":
        path, line = asked.question.rsplit(":", 1)
        return _messages(checkout, limit, f"-L{line},{line}:{path}")
    patterns = [f"--grep={term}" for term in terms_of(asked.question)]
    while patterns:
        if found := _messages(checkout, limit, "-i", "-F", "--all-match", "--no-merges", *patterns):
            return found
        patterns.pop()
    return []


def _messages(checkout: Checkout, limit: int, *options: str) -> list[str]:
    log = checkout.git("log", "--no-patch", "--format=%x00%s%x01%b", *options)
    commits = (commit.partition("\x01") for commit in log.split("\0")[1 : limit + 1])
    return [f"{subject}\n{body[:QUOTED]}" for subject, _, body in commits]
