from tests.command import folder, repository
from tests.hooks.claude import workers

__all__ = ["folder", "repository", "workers"]
