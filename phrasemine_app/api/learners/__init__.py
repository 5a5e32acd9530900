"""The endpoints for a learner's own profile, and the staff's for groups, teams and the report.

They import what `api` may.
"""
