"""How working notes fade, last or go."""
