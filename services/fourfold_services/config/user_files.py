"""The files that belong to the user, whatever the repository."""

from pathlib import Path

import platformdirs

_APPLICATION = "fourfold"


def trust_folder() -> Path:
    """Holds one record for each repository whose settings the user has allowed."""
    return platformdirs.user_config_path(_APPLICATION, appauthor=False) / "trusted"


def personal_store() -> Path:
    return platformdirs.user_data_path(_APPLICATION, appauthor=False) / "personal.db"
