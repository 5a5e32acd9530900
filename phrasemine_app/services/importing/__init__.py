"""Import files, folders, course exports and catalogues, without undoing what staff have done.

`matching` finds which stored resource each item is a version of, `run` decides what to do with it,
`batch` writes that, and `report` says what was done. `following` imports what a connector
has fetched from an LMS, and `pairing` knows a course's material again under new ids.
"""

from phrasemine_app.services.importing.report import Report
from phrasemine_app.services.importing.run import (
    Options,
    import_paths,
    import_upload,
    may_be_backup,
)

__all__ = ["Options", "Report", "import_paths", "import_upload", "may_be_backup"]
