"""Containers and array routines that know nothing about text.

Integer ids and numbers go in and come out. The package imports nothing else of the engine.
"""
