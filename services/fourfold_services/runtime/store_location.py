"""Works out where a project's store is: in a file, in Neo4j, or behind a team service."""

from dataclasses import dataclass
from pathlib import Path

from fourfold import FourfoldError
from fourfold_services.config import settings, store_files, user_files
from fourfold_services.git.checkout import Checkout


class NoStoreError(FourfoldError):
    """A command tried to read a store that does not exist yet."""


@dataclass(frozen=True)
class StoreLocation:
    root: Path
    checkout: Checkout | None
    settings: settings.Settings

    @property
    def address(self) -> str:
        """The store's absolute path, or its URL, which may contain credentials."""
        if self.settings.store is None:
            own = store_files.default_store(self.root, self.checkout)
            return str(user_files.personal_store() if self.is_personal else own)
        if settings.is_url(self.settings.store):
            return self.settings.store
        return str(settings.expand_user(self.settings.store).absolute())

    @property
    def service(self) -> str | None:
        """The URL of the team service, if that is used in place of a store."""
        return self.address if settings.is_service(self.address) else None

    @property
    def is_personal(self) -> bool:
        """Whether the project is one of those in the user's personal store."""
        return self.settings.store is None and self.settings.project.startswith("~")

    def prepare_file(self, create: bool) -> Path:
        """Return the SQLite file to open, after moving an old store or creating its folder.

        Raises NoStoreError if nothing is stored yet, unless `create` is set.
        """
        file = Path(self.address)
        by_default = self.settings.store is None and not self.is_personal
        if by_default and self.checkout:
            from fourfold.transfer.exports.merging import merge_files
            from fourfold_services.runtime.store_moving import move_to_default_location

            file = move_to_default_location(self.checkout, merge_files)
        # Create an empty store, so that a question can still be answered from personal notes.
        if by_default and not file.exists() and user_files.personal_store().exists():
            create = True
        if not create and not file.exists():
            raise NoStoreError(
                f"Nothing is stored yet ({file} does not exist): "
                "run `fourfold ingest .` in a repository, or add a note."
            )
        if not create and not file.stat().st_size:
            raise NoStoreError(
                f"{file} is an empty file. If it held notes, restore a backup; "
                "otherwise run `fourfold ingest .` in a repository, or add a note."
            )
        if create and by_default:
            store_files.prepare_folder(file.parent)
        elif not by_default:
            store_files.keep_out_of_git(file)
        return file
