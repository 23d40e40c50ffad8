"""Corrections to the data that an earlier release stored. Each `step_*.py` file is one."""
