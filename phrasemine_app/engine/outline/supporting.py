"""Tells a course's supporting files, such as its example programs and data sets, from its lessons.

Such files are more like each other than like anything that is taught, so left to themselves they
would make topics such as "Json2 and Xml3". Each goes with the lesson that is most like it instead.
"""

import re
from collections import Counter
from collections.abc import Mapping
from posixpath import dirname

from phrasemine_app.engine.contract.filing import Filing

_NOT_PROSE = ("code", "attachment", "picture")
_MAY_BE_DATA = (".txt", ".htm", ".html")
"""A program's input or its web page, if it lies among programs."""
_FOLDERS = r"code\d?|data|datasets?|datos|daten|données|src|figs?|figures|images|img"
_NAMED_FOR_IT = re.compile(rf"(?i)(?:^|[/_-])(?:{_FOLDERS})(?:/|$)")
_SMALLEST_FOLDER, _MOSTLY = 4, 2 / 3
_FEWEST_LESSONS, _MOST_FOR_EACH_LESSON = 5, 20
"""With fewer lessons than these allow, the files are the course."""


def may_support(filing: Filing) -> bool:
    """Whether a resource is of a kind that can be a supporting file."""
    return filing.kind in _NOT_PROSE or filing.path.lower().endswith(_MAY_BE_DATA)


def supporting_files(filings: Mapping[int, Filing]) -> set[int]:
    """Return every program, and the data in folders that are named for it or hold little else.

    An attachment among lessons is more likely a lesson that could not be read.
    """
    files, not_prose = Counter[str](), Counter[str]()
    for path, kind in {filing.path: filing.kind for filing in filings.values()}.items():
        folder = path
        while (folder := dirname(folder)).strip("/"):
            files[folder] += 1
            not_prose[folder] += kind in _NOT_PROSE

    def is_among_data(path: str) -> bool:
        folder = dirname(path)
        if _NAMED_FOR_IT.search(folder):
            return True
        while 0 < files[folder] < _SMALLEST_FOLDER:
            folder = dirname(folder)
        return not_prose[folder] >= _MOSTLY * files[folder] > 0

    found = {
        item
        for item, filing in filings.items()
        if filing.kind == "code" or (may_support(filing) and is_among_data(filing.path))
    }
    paths = {filings[item].path for item in found}  # a long file may be in many parts
    needed = max(_FEWEST_LESSONS, len(paths) / _MOST_FOR_EACH_LESSON)
    return found if len(filings) - len(found) >= needed else set()
