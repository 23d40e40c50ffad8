"""Export and import. If two verdicts tie, that of the importing project wins."""
