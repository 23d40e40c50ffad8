"""Reading a project as a whole: its coverage, its timeline, and what awaits review."""

from fourfold.memory.door import Door


class Surveys(Door):
    pass
