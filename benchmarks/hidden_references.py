"""Labelled sets from real repositories: explicit references are the labels, and are then hidden.

People leave out many references, so a pair without one may still belong together. Precision on
these sets is therefore a lower bound.
"""

import gzip
import json
import random
import re
import subprocess
from collections import defaultdict
from itertools import product
from pathlib import Path

from benchmarks.labelled import Labelled
from fourfold import Draft

_TICKET = r"\b[A-Z]{3,}-\d+"
_REFERENCE = re.compile(rf"https?://\S+|{_TICKET}|#\d+|\b[0-9a-f]{{7,40}}\b|(?i:\bADR\W?\d+)")
_CLOSES = re.compile(r"(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? (?:#|\S+/issues/)(\d+)")
_NUMBER = re.compile(r"(?:#|/issues/)(\d+)")
#: With the other notes, as many as the judge compares at once.
_COMMITS = 2_400
#: A ticket or a request with more commits than this says little about any one of them.
_EPIC, _LARGE_REQUEST = 40, 2


def real_sets(data: Path, clones: Path) -> list[Labelled]:
    return [_decisions(data / "projects/james"), _issues(clones, "secp256k1")]


def _decisions(project: Path) -> Labelled:
    """Label a decision record and a commit as linked if both cite one ticket."""
    drafts = {}
    for record in sorted(project.glob("docs/src/adr/*.md")):
        text, path = record.read_text("utf-8"), str(record.relative_to(project / "docs"))
        if dated := re.search(r"\d{4}-\d\d-\d\d", text):
            title = text.partition("\n")[0].lstrip("#0123456789. ")
            drafts[path] = _draft("architecture", "decision", title, text, dated[0])
    with gzip.open(project / "commits.jsonl.gz", "rt", encoding="utf-8") as lines:
        commits = [c for c in map(json.loads, lines) if c["date"] > "2019" and c["changes"]]
    commits = [c for c in commits if not any(path in drafts for _, path, *_ in c["changes"])]
    found = Labelled(project.name, drafts, set(), part="real", known=set())
    for commit in random.Random(1).sample(commits, _COMMITS):
        paths = [path for _, path, *_ in commit["changes"]]
        drafts[commit["sha"]] = _commit(commit["subject"], commit["body"], commit["date"], paths)
        found.known |= {commit["sha"]} if re.search(_TICKET, commit["subject"]) else set()
    for ticket in json.loads((project / "gold.json").read_text("utf-8"))["ticket_links"]:
        pairs = {frozenset((ticket["adr"], sha)) for sha in ticket["commits"]}
        if len(pairs) > _EPIC:
            found.unscored |= pairs
        else:
            found.links |= {pair for pair in pairs if pair <= drafts.keys()}
            found.known.add(ticket["adr"])
    return found


def _issues(clones: Path, name: str) -> Labelled:
    """Label an issue and a commit as linked if the commit's request closes the issue."""
    found = Labelled(name, {}, set(), part="real", known=set())
    log = _git(
        clones / name, "log", "--no-merges", "--name-only", "--format=%x01%H%x00%aI%x00%B%x00"
    )
    for entry in log.split("\1")[1 : _COMMITS + 1]:
        sha, at, message, paths = entry.split("\0")
        title, _, body = message.partition("\n")
        found.drafts[sha] = _commit(title, body, at, paths.split())
    found.known |= found.drafts.keys()
    records, tracker = defaultdict(list), clones / f"{name}-tracker"
    for path in _git(tracker, "ls-tree", "-r", "--name-only", "HEAD", "issues", "pulls").split():
        if text := _git(tracker, "show", f"HEAD:{path}"):  # A partial clone lacks the largest.
            record = json.loads(text)
            records[record["type"]].append(record)
    for issue in (record["issue"] for record in records["issue"]):
        found.drafts[str(issue["number"])] = _draft(
            "requirements", "requirement", issue["title"], issue.get("body"), issue["created_at"]
        )
    for record in records["pull"]:
        body = record["pull"].get("body") or ""
        shas = {e["sha"] for e in record["events"] if e["event"] == "committed"}
        shas &= found.drafts.keys()
        closed = {*_CLOSES.findall(body)} & found.drafts.keys()
        found.unscored |= set(map(frozenset, product(shas, _NUMBER.findall(body))))
        if 0 < len(shas) <= _LARGE_REQUEST:
            found.links |= set(map(frozenset, product(shas, closed)))
            found.known |= closed
    found.unscored -= found.links
    return found


def _commit(title: str, body: str, at: str, paths: list[str]) -> Draft:
    draft = _draft("code", "commit", title, f"{title}\n\n{body}", at)
    return draft.model_copy(update={"attributes": {"paths": paths[:50]}})


def _draft(domain: str, kind: str, title: str, text: str | None, at: str) -> Draft:
    title, text = (_REFERENCE.sub("", part or "").strip() or "-" for part in (title, text))
    return Draft(domain=domain, kind=kind, title=title[:300], content=text[:20_000], at=at)


def _git(clone: Path, *arguments: str) -> str:
    done = subprocess.run(["git", *arguments], cwd=clone, capture_output=True)
    return done.stdout.decode(errors="replace")
