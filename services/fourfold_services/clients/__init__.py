"""Registers Fourfold's servers and hooks with agent clients, such as Claude Code and Cursor."""
