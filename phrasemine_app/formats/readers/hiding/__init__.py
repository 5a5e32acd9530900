"""Removes what a document hides, comments on or marks as a solution.

A parsed or source text goes in. What learners may read comes out, with the kinds of thing that
were withheld. It may import the shared modules of `formats`, but no reader.
"""
