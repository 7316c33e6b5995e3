"""Long runs, such as matches: their parallel jobs, their checkpoint files, and resuming them."""
