"""Curators' decisions, their queue, and what is learned from them."""
