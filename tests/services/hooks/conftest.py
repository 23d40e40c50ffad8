from tests.services.hooks.claude import workers

__all__ = ["workers"]
