"""Template tags: `phrasemine` for a host's own pages, and `phrasemine_ui` for the app's.

Template variables go in, and HTML comes out. They may import `host` and the layers below.
"""
