"""The command that checks a change: check."""

COMMANDS = ()
