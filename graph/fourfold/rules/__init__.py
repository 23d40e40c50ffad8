"""What follows from links: revisions, findings and supersessions."""
