"""Brings full texts into a store, from PMC and from files, and keeps them with their records."""
