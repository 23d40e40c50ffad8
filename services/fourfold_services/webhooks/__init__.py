"""Storing deliveries, working them off, and announcing findings."""
