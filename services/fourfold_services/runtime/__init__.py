"""What the command line, the servers and the hooks all need: the project and its memory."""
