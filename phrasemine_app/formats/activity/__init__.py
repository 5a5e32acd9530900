"""Reads logs and xAPI statements into `Event`s, or the reason why a row cannot be used.

It may import `packages` and the shared modules of `formats`.
"""
