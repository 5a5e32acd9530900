"""The pieces of a resource's page: its text made fit to read, its pictures, players and notices.

They take stored, sanitised HTML and a `Viewer`, and give markup or a response.
"""
