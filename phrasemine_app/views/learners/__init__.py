"""The views of a learner's own profile, and the staff's views of groups and teams.

Each takes a request and a `Viewer`, and gives a response. They import what `views` may.
"""
