from tests.command import anyio_backend, folder, real_model, repository

__all__ = ["anyio_backend", "folder", "real_model", "repository"]
