"""Overviews of a project for people: coverage, the timeline, the review queue and a note's
report."""
