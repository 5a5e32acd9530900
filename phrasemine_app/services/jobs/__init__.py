"""The machinery of background work: the queue, leases, stored state, the heartbeat and signals.

Ids of courses and resources go in, and batches of tasks come out. It imports no other service.
"""
