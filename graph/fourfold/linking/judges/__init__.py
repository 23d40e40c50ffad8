"""The judges that decide links: local, LLM, and the calling agent or a person."""
