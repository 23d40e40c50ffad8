"""Settings, which of them the user trusts, and where Fourfold keeps its files."""
