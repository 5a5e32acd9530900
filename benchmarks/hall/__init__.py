"""The lecture hall: corpora go in, and what a class's clicks cost a deployed site comes out.

It may import `benchmarks.corpus` and `testkit`. It reaches the app only through its processes, so
that the same code can measure another checkout.
"""
