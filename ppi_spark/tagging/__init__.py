"""Parts of speech, entities, partners and dependencies.

The `tagger` reads the `attributes` of words through `templates`, and decodes a `chain` for each head.
The `parser` makes `moves`, scored on `node_templates`. Both sum their `weights` in `vectors.lanes`.
"""
