"""Requirements, from trackers, spreadsheets and specifications."""
