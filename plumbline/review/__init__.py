"""A game reviewed: one record for each move, and all that is drawn from it."""
