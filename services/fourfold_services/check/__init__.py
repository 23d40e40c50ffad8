"""What a pull request should know: its diff, the verdict on it, and the forms of the report."""
