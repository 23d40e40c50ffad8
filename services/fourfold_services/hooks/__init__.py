"""What Claude Code's and git's hooks run: a light entry point, and the worker behind it."""
