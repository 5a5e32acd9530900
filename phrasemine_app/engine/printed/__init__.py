"""The methods of Hammouda and Kamel as printed: DIG similarity, SHC and CorePhrase.

Each takes and returns the same as the default that `choices` puts it in place of, and
docs/papers.md compares them. This package may import any engine package except `learners`.
"""
