"""Search: a positional index in segments, BM25F blended with meaning, spelling and snippets.

Analyses go in and segments come out, against which a query gives ranked ids. The package may import
`text`, `structures` and `contract`. Only `building` and `blending` load NumPy.
"""
