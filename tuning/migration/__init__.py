"""Recognising the runs that releases 1.2 and 1.3 stored. Nothing here changes with a new release.

Those releases knew a run only by a hash of the `repr` of its settings, their own defaults included.
So this folder holds the weights of 1.2, and each release's search parameters as default, lowest
value, highest value and step.
"""
