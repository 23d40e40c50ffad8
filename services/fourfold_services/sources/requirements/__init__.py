"""Reads requirements from trackers, spreadsheets and specifications."""
