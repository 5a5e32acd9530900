"""Check a course's derived rows and stored state: a course goes in, and its faults come out.

It may import `learners` and every package below that.
"""
