"""Learners' activity in; their interests, groups and teams out.

`interests` weighs what each learner did. `coursework` sets aside the `opens` that the course asked
for, and `co_reading` clusters the resources that the same learners chose. `interest_model` tests
each cluster, by its `likelihood` in a `mixture`, and `grouping` makes a group of those who share
one. `teams` divides a class. This package may import any engine package except `printed`.
`interests` and `teams` load no numeric library.
"""
