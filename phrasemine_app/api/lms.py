"""How a course follows its LMS, and "Sync now"."""

from phrasemine_app import tasks
from phrasemine_app.api.endpoint import CourseEndpoint, operation
from phrasemine_app.services.selectors import lms


class Sync(CourseEndpoint):
    @operation(staff=True)
    def get(self) -> lms.SyncStatus:
        """Ask how the course's syncs with its LMS stand."""
        return lms.sync_status(self.viewer.course)

    @operation(202, staff=True)
    def post(self) -> lms.SyncStatus:
        """Sync now, if the course follows its LMS. `following` says whether it does."""
        if link := lms.followed_link(self.viewer.course):
            tasks.ask_for_sync(link)
        return lms.sync_status(self.viewer.course)
