"""How many secrets masking misses, how much ordinary text it masks, and how long it takes.

    python benchmarks/masking.py --rules FOLDER [--except FOLDER]
    python benchmarks/masking.py --generated 1000 --repositories CLONE...

A rules folder holds a secret scanner's YAML rules with their examples, as Nosey Parker and
Kingfisher publish them. Each rule's own pattern says which part of an example is the secret.
"""

import argparse
import random
import re
import string
import time
import warnings
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import yaml

from fourfold.text.secrets import MASK, mask
from fourfold_services.git import commands
from fourfold_services.sources.code.languages import language_of
from fourfold_services.sources.code.outline import code_outline

#: A secret is missed if this many of its characters in a row are left.
LEFT = 8
#: Scanners also have rules for what merely helps to check a secret.
NOT_SECRET = re.compile(
    r"\b(?:id|identifier|user ?name|domain|url|host(?:name)?|endpoint|bucket|arn|public|e-?mail)$",
    re.I,
)
FORMS = (
    *("DB_PASSWORD={}", "SECRET_KEY = '{}'", "password: {}", '"api_key": "{}"', "--password {}"),
    *("ENV DB_PASSWORD {}", "- name: DB_PASSWORD\n  value: {}", "mysql -uroot -p'{}' shop"),
)
POSIX_CLASSES = {"[:alnum:]": "A-Za-z0-9", "[:alpha:]": "A-Za-z", "[:xdigit:]": "0-9A-Fa-f"}


def examples(folder: Path) -> Iterator[tuple[str, str, str]]:
    """The rule's name, the example and its secret. Rules that capture several parts, such as a
    user and a host, do not say which is the secret, and are left out."""
    for file in sorted(folder.rglob("*.y*ml")):
        for rule in yaml.safe_load(file.read_text("utf-8")).get("rules", []):
            is_secret = "secret" in rule.get("categories", ["secret"]) and rule.get("visible", True)
            if not is_secret or NOT_SECRET.search(rule["name"]):
                continue
            pattern = rule["pattern"]
            for name, characters in POSIX_CLASSES.items():
                pattern = pattern.replace(name, characters)
            for example in map(str, rule.get("examples") or []):
                try:
                    with warnings.catch_warnings(action="ignore"):
                        match = re.search(pattern.strip(), example)
                except re.error:
                    break  # Written in a syntax that Python lacks.
                if match and len(match.groups()) < 2:
                    secret = match[match.lastindex or 0]
                    # Of a webhook's address, the end is the secret.
                    is_address = secret.startswith("http") and "@" not in secret
                    yield rule["name"], example, secret.rpartition("/")[2] if is_address else secret


def is_missed(example: str, secret: str) -> bool:
    masked, size = mask(example).replace(MASK, " "), min(LEFT, len(secret))
    around = example.replace(secret, " ")
    runs = (secret[n : n + size] for n in range(len(secret) - size + 1))
    return any(run in masked and run not in around for run in runs)


def misses(folder: Path, seen: Path | None, show: bool) -> None:
    known = {secret for _, _, secret in examples(seen)} if seen else set()
    cases = [case for case in examples(folder) if case[2] not in known]
    missed = [case for case in cases if is_missed(*case[1:])]
    print(f"{folder}: missed {len(missed)} of {len(cases)} secrets")
    for name, example, _ in missed * show:
        print(f"  {name}: {mask(example)[:200]!r}")


def generated(count: int) -> None:
    """Passwords of 12 to 24 letters, digits and signs, in each of the usual forms."""
    chance = random.Random(2026)
    signs = [sign for sign in string.punctuation if sign not in "\"'`\\"]
    alphabet = [*string.ascii_letters, *string.digits, *signs]
    made = ["".join(chance.choices(alphabet, k=chance.randint(12, 24))) for _ in range(count)]
    missed = sum(is_missed(form.format(one), one) for form in FORMS for one in made)
    print(f"generated passwords: missed {missed} of {count * len(FORMS):,}")


def texts(clone: Path) -> Iterator[tuple[str, str]]:
    """Commit messages, documents and the comments of source files, as ingest would store them."""

    def git(*arguments: str) -> str:
        return commands.run(clone, *arguments).stdout.decode(errors="replace")

    yield from (("commits", text) for text in git("log", "-z", "--format=%B").split("\0"))
    for name in git("ls-tree", "-rz", "--name-only", "HEAD").split("\0"):
        path = PurePosixPath(name)
        if path.suffix in (".md", ".rst", ".adoc"):
            yield "documents", git("show", f"HEAD:{name}")
        elif (language := language_of(path)) and "vendor" not in path.parts:
            outline = code_outline(git("show", f"HEAD:{name}"), language)
            comments = [comment.text for comment in outline.comments]
            yield "comments", "\n\n".join(comments)


def false_masks(clones: list[Path], show: bool) -> None:
    """Counts every line that changes. Those that did hold a secret must be told by reading."""
    found = [pair for clone in clones for pair in texts(clone)]
    for kind in ("commits", "documents", "comments"):
        written = [text for each, text in found if each == kind]
        began = time.process_time()
        masked = [mask(text) for text in written]
        seconds = time.process_time() - began
        changed = []
        for before, after in zip(written, masked, strict=True):
            kept = set(after.split("\n"))
            changed += [line for line in before.split("\n") if line not in kept]
        lines = sum(bool(line.strip()) for text in written for line in text.split("\n"))
        speed = sum(map(len, written)) / 1e6 / seconds
        print(f"{kind}: changed {len(changed)} of {lines:,} lines, at {speed:.1f} MB a second")
        for line in changed * show:
            print(f"  {line.strip()[:200]!r}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rules", type=Path)
    parser.add_argument(
        "--except", dest="seen", type=Path, help="rules whose examples are left out"
    )
    parser.add_argument("--repositories", type=Path, nargs="+")
    parser.add_argument("--generated", type=int, metavar="COUNT")
    parser.add_argument("--show", action="store_true", help="print each miss and changed line")
    given = parser.parse_args()
    if given.rules:
        misses(given.rules, given.seen, given.show)
    if given.generated:
        generated(given.generated)
    if given.repositories:
        false_masks(given.repositories, given.show)
