"""What every way in needs: the project, its memory and its checkout."""
