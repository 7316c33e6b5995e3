"""The linear evaluation: a sum of weights, each counted as often as its feature occurs."""
