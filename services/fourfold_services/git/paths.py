"""File names as text."""


def printable(path: bytes) -> str:
    """A name that is not UTF-8 keeps its odd bytes as escapes, so two such names stay two."""
    return path.decode("utf-8", "backslashreplace")
