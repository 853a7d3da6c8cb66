"""Ranks articles by how likely they are to report an interaction.

`families` turn articles into sparse rows, a `classifier` turns rows into margins, and `model` holds both.
A model is a cascade of stages. The *screen* scores every article by its strings. An article whose score
reaches the *gate* is tagged, and the *panel*, a classifier over all the families, gives its final score.
An article with no abstract is scored by the *titles* stage alone.

`training` fits a model, `scoring` runs one, `reasons` explains a score, and `rerank` has an encoder score
the best articles again.
"""
