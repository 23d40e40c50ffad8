"""The client of a team's service, which has the same methods as a local `Memory`."""
