"""Analysis for people: explained scores, annotated games, test suites and pictures."""
