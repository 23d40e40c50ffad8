"""The `fourfold` command. Its modules import the library only once a command runs."""
