"""The paths of the files that belong to the user rather than to a repository."""

from pathlib import Path

import platformdirs

_APPLICATION = "fourfold"


def trust_folder() -> Path:
    """Return the folder that has one record for each repository whose settings the user trusts."""
    return platformdirs.user_config_path(_APPLICATION, appauthor=False) / "trusted"


def personal_store() -> Path:
    return platformdirs.user_data_path(_APPLICATION, appauthor=False) / "personal.db"
