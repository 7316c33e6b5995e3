"""What every game needs, whatever it is played for: players, openings, the loop and the end."""
