"""A story, played through the servers."""
