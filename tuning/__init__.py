"""Everything that produces or judges weights: games, data, the fit, statistics and SPSA."""
