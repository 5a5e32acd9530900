"""The mining engine: text in, topics, keyphrases and concepts out, with no Django and no I/O.

`pipeline.Engine` is the way in. Imports between the packages point one way:

    pipeline > printed | learners > concepts > labelling > dig | clustering | search > text
    > structures | contract

This file imports nothing, so that a process that only serves pages need load no numeric library.
"""
