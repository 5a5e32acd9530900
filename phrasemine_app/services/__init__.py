"""Every use case, written once. Pages, the API, the admin, commands and tasks call these.

Models and plain values go in and come out. The packages import one way, as `pyproject.toml` lists.
"""
