"""Long runs: their jobs, their journals, and resuming them."""
