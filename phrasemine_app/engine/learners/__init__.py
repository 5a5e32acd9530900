"""Learners' activity in; their interests, groups and teams out.

`interests` weighs what each learner did. `co_reading` clusters the resources that the same learners
read, which is what decides the groups. `interest_model` and `grouping` put each learner with the others
who read in the same cluster, and `teams` divides a class. This package may import any engine
package except `printed`. `interests` and `teams` load no numeric library.
"""
