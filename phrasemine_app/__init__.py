"""PhraseMine: a Django app that organises a course by itself.

A course's files and its learners' activity go in. Topics, concepts, search and groups come out, as
pages, a REST API and the Python API in `host`. It never imports the site that hosts it.
"""
