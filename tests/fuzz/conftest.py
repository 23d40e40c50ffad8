from tests.command import anyio_backend, folder, repository

__all__ = ["anyio_backend", "folder", "repository"]
