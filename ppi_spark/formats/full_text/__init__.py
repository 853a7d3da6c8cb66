"""Whole articles as passages: JATS, its packages, and BioC."""
