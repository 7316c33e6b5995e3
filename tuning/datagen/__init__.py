"""Generating labelled positions from games."""
