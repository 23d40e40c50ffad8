"""Where similarity says too little about a file, whatever probability the weights give."""

from collections.abc import Mapping

from fourfold.model.records import Note

#: Flask's docs and settings got over 500 proposals between these kinds.
_UNASKED_KINDS = ({"fact", "module"}, {"config", "module"}, {"fact", "config"})


def need_a_reference(a: Note, b: Note) -> bool:
    """Return True for two pages, or two files of settings.

    They are alike in their syntax or template. Of 97 such links by similarity, 16 were right.
    """
    return bool(a.path and b.path) and a.kind == b.kind and a.kind in ("fact", "config")


def are_at_most_proposed(family: str, signals: Mapping[str, float]) -> bool:
    """Return True for a document that neither names a source file nor lies in a folder above it.

    In a repository many documents and source files share a subject, and few belong together.
    """
    return family == "modules" and "distant files" in signals


def are_never_proposed(a: Note, b: Note, signals: Mapping[str, float]) -> bool:
    """Return whether a doubtful link is not worth anyone's verdict.

    Two files of one repository share their words as a matter of course. And in a crowd of files,
    dozens resemble any note: of 3,000 such proposals for one tracker, a tenth were right.
    """
    if a.path and b.path and {a.kind, b.kind} in _UNASKED_KINDS:
        return True
    return bool(b.path and signals.get("crowd"))
