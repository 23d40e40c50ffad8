"""What bears on a diff."""
