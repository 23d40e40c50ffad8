"""Events from forges, trackers, CI and monitoring."""
