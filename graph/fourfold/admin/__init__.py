"""Administration that needs the store itself: checks, repairs, backups and tokens."""
