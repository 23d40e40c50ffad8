"""Explains lines of a checkout: their comments, and the commits that gave them their meaning."""
