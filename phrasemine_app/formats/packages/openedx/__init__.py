"""Reads an Open edX export: its `Source` goes in, and an `Export` comes out.

It may import the modules that the readers of packages share, and no other reader of a package.
"""
