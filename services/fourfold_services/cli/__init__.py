"""The `fourfold` command line: one module for each command, listed in `main.py`.

A command imports the library inside its function, so that `--help` and completion stay fast.
"""
