"""Fitting the weights to labelled positions."""
