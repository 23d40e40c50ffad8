"""The settings that say how files and tickets are read."""

from pydantic import BaseModel


class SourceSettings(BaseModel):
    pass
