"""Tuning an engine's parameters by games."""
