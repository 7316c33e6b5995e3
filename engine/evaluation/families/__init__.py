"""Counts a position's features. Each file has one group of terms, such as king safety."""
