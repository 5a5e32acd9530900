"""Runs `reading` and `packages`, which it imports, in a child process with limits.

A file goes in to `parent`, and the same result comes out as without the child, or a `ReadError`.
"""
