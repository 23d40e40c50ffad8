"""Strengthening what is used, and letting the rest go."""

from fourfold.memory.door import Door


class Upkeep(Door):
    pass
