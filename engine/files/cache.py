"""The cache folder, which holds compiled code, and the checkpoints that the user did not name."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """Return the folder that `PLUMBLINE_CACHE` names, or else the user's cache folder."""
    if override := os.environ.get("PLUMBLINE_CACHE"):
        return Path(override).expanduser().absolute()
    return platformdirs.user_cache_path("plumbline", appauthor=False)
