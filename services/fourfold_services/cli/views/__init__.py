"""How the library's replies are laid out for a terminal."""
