"""The ways in and out of a Fourfold memory. Nothing here is public Python API."""
