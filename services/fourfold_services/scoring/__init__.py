"""Scores an LLM on labelled notes, beside the local judge."""
