"""The benchmark of following an LMS."""
