"""Readers of what is written for a compiler: LaTeX, reStructuredText and programs.

Bytes go in, and a `Document` comes out. Nothing is run, and no other file is opened. It may import
`hiding` and the shared modules of `formats`.
"""
