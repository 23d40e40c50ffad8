"""Run the LLM judge over a dozen invented notes, and print what it changed and what it cost.

python benchmarks/local_llm.py openai/smollm2 --base-url http://127.0.0.1:8080/v1
"""

import argparse
import tempfile
import time
from pathlib import Path
from typing import Any

from fourfold import LLM, Draft, Memory

#: Domain, kind and text, a week apart. A name's first letter is its topic.
NOTES = {
    "a1": ("requirements", "requirement", "Patients get a reminder on their phone before a visit."),
    "a2": (
        "architecture",
        "decision",
        "We will send appointment reminders as SMS from a batch job that runs once each night.",
    ),
    "a3": ("code", "commit", "Add the nightly job that texts tomorrow's appointments"),
    "a4": (
        "infrastructure",
        "incident",
        "The SMS gateway throttled the nightly job at 600 messages a minute, and reminders "
        "arrived after the appointments.",
    ),
    "b1": ("requirements", "requirement", "Doctors can attach scans to a patient's record."),
    "b2": (
        "architecture",
        "decision",
        "Scans are kept in object storage in Frankfurt. Medical images must never leave the EU.",
    ),
    "b3": ("code", "commit", "Upload DICOM files with presigned URLs"),
    "b4": ("infrastructure", "config", "The scans bucket is versioned and encrypted at rest."),
    "c1": ("requirements", "requirement", "Clinics receive a monthly invoice as a PDF."),
    "c2": ("code", "commit", "Render invoices to PDF at the end of the month"),
    "d1": ("code", "commit", "Fix a typo in the README"),
    "b5": (
        "requirements",
        "requirement",
        "Radiologists in Boston read our patients' X-rays overnight, from a copy in their region.",
    ),
}
#: The one conflict: it shares no figure and hardly a word with the decision that forbids it.
CONFLICT = ("b5", "b2")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--base-url")
    parser.add_argument("--only", nargs="+", choices=NOTES, default=NOTES, help="for a slow model")
    parser.add_argument("--batch", type=int, default=8)
    parser.add_argument("--timeout", type=float, default=1800)
    given = parser.parse_args()
    llm = LLM(given.model, given.base_url, timeout=given.timeout, batch=given.batch)
    with tempfile.TemporaryDirectory() as folder, Memory(Path(folder, "m.db"), llm=llm) as memory:
        drafts = {name: _draft(week, name) for week, name in enumerate(NOTES) if name in given.only}
        names = {memory.add(draft).note.id: name for name, draft in drafts.items()}
        _report("local judge", memory, names)
        print("estimate:", memory.estimate())
        started = time.monotonic()
        notices = memory.refine()
        print(f"refined in {time.monotonic() - started:.0f} s", *notices)
        _report("LLM judge", memory, names)
        print("usage:", memory.status().llm)


def _draft(week: int, name: str) -> Draft:
    domain, kind, content = NOTES[name]
    at = f"2025-{1 + week // 4:02}-{1 + 7 * (week % 4):02}"
    return Draft.model_validate({"domain": domain, "kind": kind, "content": content, "at": at})


def _report(title: str, memory: Memory, names: dict[str, str]) -> None:
    records: list[dict[str, Any]] = list(memory.export())
    links = [r for r in records if r["record"] == "link"]
    accepted = [(names[r["source"]], names[r["target"]]) for r in links if r["state"] == "accepted"]
    within = sum(source[0] == target[0] for source, target in accepted)
    warnings = [(names[f.note], names[f.against[0]]) for f in memory.findings()]
    print(f"\n## After the {title}")
    print(f"accepted links: {within} within a topic, {len(accepted) - within} across topics")
    print(f"conflict found: {CONFLICT in warnings}; other warnings: {set(warnings) - {CONFLICT}}")
    for r in links:
        ends = f"{names[r['source']]} {r['type']} {names[r['target']]}"
        print(f"link {ends} ({r['state']}, {r['origin']}): {r['reason']}")
    for one in memory.revisions(limit=1000):
        gained = one.context, one.keywords, one.tags, one.attributes
        print(f"revision of {names[one.note]} ({one.trigger}, {one.judge}):", *gained)


if __name__ == "__main__":
    main()
