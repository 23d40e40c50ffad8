from tests.services.hooks.claude import workers
from tests.services.hooks.in_process import agent

__all__ = ["agent", "workers"]
