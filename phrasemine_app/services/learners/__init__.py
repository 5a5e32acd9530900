"""Learners' activity and stated interests go in, and profiles, groups and teams come out.

It may import `search` and the packages below. Only `grouping` loads numeric libraries.
"""
