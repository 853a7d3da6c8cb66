"""The steps that fill a store and read it: ingest, features, score, extract, export and nightly."""
