"""Simulated classes in, and figures for learners' groups out.

`terms` simulates a class that follows a syllabus, and `browsing` one that has none. Neither needs
a site, so the tests use them too. `python -m benchmarks.learners` runs them through a site.
"""
