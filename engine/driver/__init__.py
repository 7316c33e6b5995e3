"""The Python around a compiled search: its limits, clock, threads, tablebases and reports."""
