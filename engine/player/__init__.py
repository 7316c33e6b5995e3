"""Choosing a move from a book, at a limited strength, or as a swindle that invites a mistake."""
