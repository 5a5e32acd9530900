"""Add, change, read, publish and delete resources. Content goes in, and queued work comes out.

It may import `topics`, `courses`, `texts` and `jobs`.
"""
