"""Positions, moves and games as people write them."""
