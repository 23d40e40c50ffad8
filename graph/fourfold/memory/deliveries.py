"""Deliveries from outside, stored before they are read."""

from fourfold.memory.door import Door


class Deliveries(Door):
    pass
