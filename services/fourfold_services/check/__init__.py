"""`fourfold check`: reads a diff, finds the notes and findings that bear on it, and reports."""
