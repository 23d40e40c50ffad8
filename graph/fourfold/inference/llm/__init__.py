"""Calling a language model, within a budget."""
