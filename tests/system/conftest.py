from tests.support.command import anyio_backend, folder, real_model, repository

__all__ = ["anyio_backend", "folder", "real_model", "repository"]
