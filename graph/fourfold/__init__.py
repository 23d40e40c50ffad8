"""Project memory for coding agents."""
