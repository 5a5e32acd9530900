"""Search a course, and suggest what to search for: a viewer and some text in, and hits out.

The index and the vectors hold every resource that has been read. Only what the viewer may see is
counted, so a change of access needs no change to them. It may import `selectors` and all below.
"""

from phrasemine_app.services.search.finding import search
from phrasemine_app.services.search.narrowing import Narrowing
from phrasemine_app.services.search.results import Hit, Results
from phrasemine_app.services.search.suggesting import suggest

__all__ = ["Hit", "Narrowing", "Results", "search", "suggest"]
