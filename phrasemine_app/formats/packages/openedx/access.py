"""When Open edX lets learners see a block of a course."""

import json
from collections.abc import Mapping
from typing import Any

from phrasemine_app.formats.access import OPEN, Access, closed_if, period
from phrasemine_app.formats.packages.source import is_set

FOR_SOME_LEARNERS = (
    *("split_test", "conditional", "randomize"),
    *("library_content", "library_sourced", "itembank"),
)
INHERITED = ("due", "hide_after_due", "relative_weeks_due")
"""The settings that work together, though each may be made at a different level."""
_FLAGS = (
    *("visible_to_staff_only", "hide_from_toc", "is_time_limited"),
    *("is_proctored_enabled", "is_proctored_exam", "is_practice_exam", "is_onboarding_exam"),
)


def block_access(tag: str, settings: Mapping[str, Any], course: Mapping[str, Any]) -> Access:
    groups = decoded(settings.get("group_access")) or {}
    for_groups = not isinstance(groups, dict) or any(groups.values())
    after_exam = tag == "chapter" and is_set(course.get("entrance_exam_enabled"))
    return (
        closed_if(tag in FOR_SOME_LEARNERS or for_groups)
        & closed_if(any(is_set(settings.get(flag)) for flag in _FLAGS))
        & closed_if(after_exam and not is_set(settings.get("is_entrance_exam")))
        & period(opens=_date(settings.get("start")))
        & (OPEN if tag in ("course", "chapter") else _until_due(settings, course))
    )


def decoded(value: Any) -> Any:
    """Decode a setting from an XML attribute, which is JSON or else a plain string."""
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return value


def _until_due(settings: Mapping[str, Any], course: Mapping[str, Any]) -> Access:
    if not is_set(settings.get("hide_after_due")):
        return OPEN
    if is_set(course.get("self_paced")):  # a relative date is different for each learner
        relative = is_set(settings.get("relative_weeks_due"))
        return closed_if(relative) & period(closes=_date(course.get("end")))
    return period(closes=_date(settings.get("due")))


def _date(value: Any) -> str:
    date = decoded(value)
    return "" if date in (None, "None") else str(date)
