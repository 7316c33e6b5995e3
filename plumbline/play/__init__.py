"""Saves and reviews the games of `plumbline play`. The command loop is in `cli/dialogue.py`."""
