"""The settings that say how events are verified and read."""

from pydantic import BaseModel


class WebhookSettings(BaseModel):
    pass
