"""The outline of a folder of files: their order, and the sections that its own contents give them.

It takes an archive and the names of its files, and imports no other reader of packages.
"""
