"""The text of resources: files and typed bodies in, and blocks, analyses and embeddings out.

It may import `jobs` and `access`.
"""
