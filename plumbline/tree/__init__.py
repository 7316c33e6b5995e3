"""Compares searches of one position and draws their trees, for `plumbline tree`."""
