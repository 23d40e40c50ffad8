"""Reading a project as a whole, for people: coverage, timeline, review, and one note's story."""
