"""The work of `plumbline play` that is not dialogue: saving the game, and reviewing it."""
