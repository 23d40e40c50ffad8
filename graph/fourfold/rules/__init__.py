"""The rules that derive revisions, findings and supersessions from links."""
