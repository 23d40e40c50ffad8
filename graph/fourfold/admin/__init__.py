"""For whoever holds the store itself: checks, repairs, backups and tokens."""
