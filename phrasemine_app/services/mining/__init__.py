"""Run the engine: pending rows go in, and topics, concepts and the search index come out as rows.

A course has one writer at a time. Only workers import this. It may import `resources` and below.
"""

from phrasemine_app.services.mining.batches import mine_batch

__all__ = ["mine_batch"]
