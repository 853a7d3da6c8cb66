"""Decides which two proteins of a sentence interact.

`extractor` runs these in turn: `candidates` pairs up mentions and `references`, `syntax` analyses their
sentences, `features` describe each pair, `model` scores it, and `repeats` keeps one pair for each claim.
`training` fits that model, and `evaluation` measures it through `comparison`.
`network`, `known` and `question` work on the pairs that were found.
"""
