"""Full-text search: a positional index in segments, with BM25F ranking and snippets.

Analyses go in and segments come out, against which a query gives ranked ids. The package may import
`text`, `structures` and `contract`. Only `building`, which workers run, loads NumPy.
"""
