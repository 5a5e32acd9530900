"""Change the topic pages with no engine: corrections and withdrawals go in, and rows come out.

It may import `texts`, `jobs` and `access`.
"""
