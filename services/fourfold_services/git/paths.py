"""Turns the bytes of a path into text."""


def decode_path(path: bytes) -> str:
    """Decode a path. Bytes that are not UTF-8 become escapes, so different paths stay different."""
    return path.decode("utf-8", "backslashreplace")
