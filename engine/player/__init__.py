"""Choosing a move other than by a plain search: by book, tablebase, level or swindle."""
