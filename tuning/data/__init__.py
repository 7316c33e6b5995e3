"""Labelled positions, and the files that hold them."""
