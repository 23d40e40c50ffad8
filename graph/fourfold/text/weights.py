"""Weighs the words of some code, for `quote`, without a project's word statistics."""

from fourfold.text.words import terms


def even_weights(text: str) -> dict[str, float]:
    """Give each stem of a text the same weight. They sum to 1."""
    stems = set(terms(text))
    return dict.fromkeys(stems, 1 / max(len(stems), 1))
