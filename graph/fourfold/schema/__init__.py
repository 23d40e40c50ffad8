"""The domains, the link types and the retention policy, and the lookup keys of notes."""
