"""Fits a triage model.

`examples` fits the families, `integration` the classifiers, and `cascade` the whole.
"""
