"""Searches every game or position of a file on all cores, for `analyse` and `suite`."""
