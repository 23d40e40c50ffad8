"""The kinds of flaw that `fourfold doctor` can find in a store."""

from typing import Literal

from fourfold.model.records import Record

Kind = Literal[
    "damaged",
    "dangling_link",
    "dangling_finding",
    "half_made_revision",
    "missing_version",
    "stale_passages",
    "stale_word_index",
    "stale_word_counts",
    "stale_keys",
    "missing_vectors",
    "misshapen_vectors",
    "leftovers",
    "stuck_job",
]

MEANINGS: dict[Kind, str] = {
    "damaged": "cannot be read; move the store aside, and restore a backup or ingest again",
    "dangling_link": "links to notes that are gone",
    "dangling_finding": "findings on notes that are gone",
    "half_made_revision": "revisions without their evidence, link or words, or the reverse",
    "missing_version": "notes that lack a version; only a backup has an earlier one",
    "stale_passages": "notes whose passages are not what they say",
    "stale_word_index": "notes that the word index has wrong",
    "stale_word_counts": "words whose count is wrong",
    "stale_keys": "notes that a ref, path or tag does not find, or wrongly finds",
    "missing_vectors": "notes without a vector, and without a job that would make it",
    "misshapen_vectors": "notes with a vector that the project's model did not make",
    "leftovers": "parts or jobs of notes that are gone",
    "stuck_job": "jobs that are held until far in the future, as after a clock was set back",
}


class Flaw(Record):
    kind: Kind
    where: tuple[str, ...]
    """The notes, links or words that have the flaw."""
