"""Pages stay quick in a course that PostgreSQL's statistics do not yet know of."""

from random import Random

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from phrasemine_app.models import Course, Resource
from tests.conftest import SUBJECTS, lesson_text
from tests.views.filled import address, client_of, member

SIZE = 200

pytestmark = pytest.mark.skipif(connection.vendor != "postgresql", reason="It needs PostgreSQL.")


def mined(slug, mine):
    course, subjects = Course.objects.create(slug=slug), Random(1).choices([*SUBJECTS], k=SIZE)
    Resource.objects.bulk_create(
        Resource(course=course, key=str(n), body=lesson_text(subject, n), published=True)
        for n, subject in enumerate(subjects)
    )
    mine(course)
    return course


def rows_read(plan):
    dropped = sum(count for name, count in plan.items() if name.startswith("Rows Removed"))
    own = (plan["Actual Rows"] + dropped) * plan["Actual Loops"]
    return own + sum(map(rows_read, plan.get("Plans", ())))


def test_no_page_compares_each_row_of_a_new_course_with_every_other(db, mine):
    mined("old", mine)
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")
        course = mined("new", mine)
        topic, concept = course.topics.earliest("pk"), course.concepts.earliest("pk")
        pages = [address(name, course) for name in ("course", "dashboard", "glossary", "resources")]
        pages += [each.get_absolute_url() for each in (topic, concept, course.resources.first())]
        with CaptureQueriesContext(connection) as queries:
            for role in ("learner", "instructor"):
                client = client_of(member(course, role, role))
                for page in pages:
                    assert client.get(page).status_code in (200, 403), page
        for sql in {query["sql"] for query in queries if query["sql"].startswith("SELECT")}:
            cursor.execute(f"EXPLAIN (ANALYZE, FORMAT JSON) {sql}")
            assert rows_read(cursor.fetchone()[0][0]["Plan"]) < SIZE**2 / 4, sql
