"""Finding what a note may be linked to, and on what evidence."""
