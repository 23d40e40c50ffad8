"""Overviews of a project for people: coverage, the timeline, the review queue, and reports on a
note or a file."""
