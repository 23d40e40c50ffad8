"""Turns the events of forges, trackers and monitoring tools into drafts."""
