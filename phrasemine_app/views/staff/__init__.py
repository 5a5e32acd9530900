"""The views with which a course's staff upload, review, edit and correct it.

Each takes a request and a staff `Viewer`, and gives a response. They import what `views` may.
"""
