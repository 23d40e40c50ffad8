"""The command that opens the web page: ui."""

COMMANDS = ()
