"""The settings of forgetting."""

from pydantic import BaseModel


class Forgetting(BaseModel):
    pass
