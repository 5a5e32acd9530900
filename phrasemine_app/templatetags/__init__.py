"""Template tags: `phrasemine` for a host's own pages, and `phrasemine_ui` for the app's."""
