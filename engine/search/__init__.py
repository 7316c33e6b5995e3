"""The compiled search. Start reading at `deepening`, then `alphabeta`."""
