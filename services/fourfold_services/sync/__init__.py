"""Shares a memory between clones through git notes on a remote."""
