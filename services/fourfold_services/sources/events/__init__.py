"""Events from forges, trackers and monitoring, as drafts."""
