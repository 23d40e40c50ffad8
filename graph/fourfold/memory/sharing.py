"""Exchanging notes and verdicts with another clone."""

from fourfold.memory.door import Door


class Sharing(Door):
    pass
