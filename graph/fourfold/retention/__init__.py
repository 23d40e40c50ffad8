"""Fading, consolidating and erasing notes."""
