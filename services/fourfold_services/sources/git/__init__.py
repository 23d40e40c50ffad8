"""What git knows: commits, branches, the files of a checkout and where they came from."""
