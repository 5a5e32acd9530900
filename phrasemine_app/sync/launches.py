"""Learn from a launch which course of which LMS it is, so that resources can link back to it."""

import re
from hashlib import md5

from phrasemine_app.lti.claims import Launch, Site, tidy
from phrasemine_app.models import CourseLink, Platform
from phrasemine_app.models.lti import Product, origin
from phrasemine_app.sync import following

_IDS_PER_SHARD = 10**13
"""Canvas's global ids are a shard's number times this, plus the id within the shard."""


def note(link: CourseLink, launch: Launch) -> None:
    """Record what a launch says of its course, and follow that course if a token allows."""
    platform, site = link.platform, launch.site or Site()
    family = tidy(site.product_family_code).lower()
    product = platform.product or (family if family in Product.values else "")
    if not (product and launch.context):
        return
    guid = tidy(site.guid) or platform.issuer
    if product == Product.MOODLE:
        # By default its guid is the digest by which its backups name the site.
        url, export_id = platform.issuer.rstrip("/"), f"moodle:{guid}/{link.context}"
    else:
        url, export_id = _in_canvas(platform, link, guid)
    told = {
        "product": product,
        "short_name": tidy(launch.context.label),
        # These two stay, since stored resources are known by the one and a sync knows the other.
        "export_id": link.export_id or export_id,
        "lms_url": link.lms_url or (url if origin(url) in platform.origins else ""),
    }
    if any(getattr(link, name) != value for name, value in told.items()):
        CourseLink.objects.filter(pk=link.pk).update(**told)
    following.launched(link)


def _in_canvas(platform: Platform, link: CourseLink, guid: str) -> tuple[str, str]:
    """Return the course's URL, and the id that its exports have if it is on the key's shard."""
    found = re.fullmatch(r"(.*)/api/lti/courses/([0-9]{1,18})/names_and_roles", link.roster_url)
    url = f"{found[1]}/courses/{found[2]}" if found else ""
    if not (found and re.fullmatch("[0-9]{1,20}", platform.client_id)):
        return url, f"canvas:{guid}/{link.context}"
    shard, number = int(platform.client_id) // _IDS_PER_SHARD, int(found[2])
    name = f"course_{number if number > _IDS_PER_SHARD else shard * _IDS_PER_SHARD + number}"
    digest = md5(name.encode(), usedforsecurity=False).hexdigest()
    return url, f"canvas:{guid.partition(':')[0]}/g{digest}"
