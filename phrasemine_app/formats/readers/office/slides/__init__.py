"""Reads decks: a file's bytes go in, and a `Document` or a PDF to draw its slides from comes out.

It may import the other modules of `office`, and what those may.
"""
