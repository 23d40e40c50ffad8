"""Working off the deliveries that have been stored."""

from fourfold import Memory
from fourfold_services.settings import Settings


def work(memory: Memory, settings: Settings) -> list[str]:
    return []


def status_rows(memory: Memory, settings: Settings) -> dict[str, object]:
    return {}
