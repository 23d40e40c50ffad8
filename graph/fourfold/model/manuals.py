"""Marks the guides, references and changelogs of a repository.

Such a page is about many things at once, so it resembles hundreds of files and commits, and its
examples are full of figures that limit nothing. It is searched, but only a reference links it.
"""

from fourfold.model.records import Version

MANUAL_TAG = "manual-page"


def is_manual(version: Version) -> bool:
    return MANUAL_TAG in version.tags
