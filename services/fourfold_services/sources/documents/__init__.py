"""Reads decision records, post-mortems, READMEs and design documents."""
