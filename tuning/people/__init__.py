"""Learning from people's games to predict which move a person will choose."""
