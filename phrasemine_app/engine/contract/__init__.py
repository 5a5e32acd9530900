"""The plain data that crosses the engine's boundary, and how it is stored.

Corrections and a choice of methods go in, and `Changes` come out. The package imports nothing else
of the engine, and loads NumPy only to decode an array, so that pages can use it.
"""
