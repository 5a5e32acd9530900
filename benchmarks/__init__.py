"""Measurements of quality and speed. Run one as `python -m benchmarks.NAME`.

Corpora go in, and tables are printed. They may import the app, the site and `testkit`.
"""
