"""Export and import. In a tie, the importing project's verdict wins."""
