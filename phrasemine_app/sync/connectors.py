"""Choose the connector for a platform."""

from phrasemine_app.lti.handshake import require_active
from phrasemine_app.models import CourseLink, Platform
from phrasemine_app.models.lti import Product
from phrasemine_app.sync.canvas.connector import Canvas
from phrasemine_app.sync.connector import Connector
from phrasemine_app.sync.moodle.connector import Moodle


def for_platform(platform: Platform, context: str = "") -> Connector:
    """Raises `LtiError` if the platform has no token that can be used."""
    return (Canvas if platform.product == Product.CANVAS else Moodle)(platform, context)


def for_course(link: CourseLink) -> Connector:
    """Return the connector that can reach only the course which a launch has named."""
    require_active(link.platform)
    return for_platform(link.platform, link.context)
