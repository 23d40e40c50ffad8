"""Making one repository of two names: its notes, and all that refers to them."""
