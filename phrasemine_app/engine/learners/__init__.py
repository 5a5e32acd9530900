"""Learners' activity in; their interests, groups and teams out.

`interests` weighs what each learner did. `co_reading` clusters the resources that the same learners
read, `interest_model` finds each learner's main cluster, and `grouping` makes a group of those who
share one. `teams` divides a class. This package may import any engine package except `printed`.
`interests` and `teams` load no numeric library.
"""
