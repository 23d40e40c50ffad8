"""How evidence revises older notes."""
