"""The command that shares a memory through git: sync."""

COMMANDS = ()
