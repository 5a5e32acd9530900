"""The text of resources: files and typed bodies go in, and blocks and analyses come out.

It may import `jobs` and `access`.
"""
