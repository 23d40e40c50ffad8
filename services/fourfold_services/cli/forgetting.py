"""The commands that keep a memory lean."""

COMMANDS = ()
