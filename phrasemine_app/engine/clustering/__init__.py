"""Incremental clustering: unit vectors in, a tree of overlapping, numbered clusters out.

`incremental.Clustering` runs four steps, and each step reads only the result of those before it.

1. `neighbour_index` finds each item's nearest neighbours and sets followers aside. Those are
   duplicates, and the supporting items for which `leads` chooses another to go with.
2. `local_moving` forms flat clusters on the neighbour graph.
3. `tree` groups the flat clusters into broader ones, and `folding` leaves small ones undivided.
4. `structures.identity` gives each cluster a lasting number.

`protocols` says what another similarity or flat clustering must provide. The items may be
resources or learners. This package may import `text`, `structures` and `contract`.
"""
