"""The search in plain Python: what the compiled search computes, and the oracle for it."""
