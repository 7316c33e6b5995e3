"""Packaging: the compiled part of a wheel, and the single file that `make` leaves."""
