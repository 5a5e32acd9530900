"""The teacher's outline as evidence: resources' order and sections in, neighbours and units out.

An outline may be the best guide to a course's topics, or may mean nothing ("Week 3", `slides/`).
So each part of it counts only as far as the texts bear it out, which is judged by whether the
resources that it puts together are also each other's nearest by content.

- `timeline` finds the sequences that are truly in order, and interleaves parallel ones.
- `units` picks the sections that hold together, once `names` and `formats` have ruled out
  those that stand for a kind of material. `openers` names those that are only folders.
- `overlay` makes those units topics, with loose resources joining them and clusters beneath them.
- `evidence` keeps the state of all three.

This package may import `clustering`, `text`, `structures` and `contract`.
"""
