"""Settings, the user's trust in them, and where files are kept."""
