"""Finds what a document hides, so that its reader can leave that out and report it."""
