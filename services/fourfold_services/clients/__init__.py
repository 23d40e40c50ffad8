"""Registering the servers with the programs that agents run in."""
