"""Analysis for people: annotated games, test suites, and pictures of a score."""
