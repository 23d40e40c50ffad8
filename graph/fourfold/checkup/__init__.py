"""Looking a store over, repairing it, and backing it up."""
