"""One reader for each format of document: its bytes go in, and a `Document` comes out.

It may import the shared modules of `formats`, but not `reading` or `packages`.
"""
