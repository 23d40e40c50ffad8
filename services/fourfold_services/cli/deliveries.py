"""The commands for events: event and deliveries."""

COMMANDS = ()
