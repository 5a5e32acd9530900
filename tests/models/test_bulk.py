from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from phrasemine_app.models import Keyphrase, Pending, Resource, Topic
from phrasemine_app.models.bulk import delete_rows, filter_in, insert_rows, set_rows, update_rows


def test_rows_are_written_as_a_queryset_would(course):
    names = ["number", "address", "hidden", "changed", "histogram", "parent"]
    rows = [
        (1, "a", True, timezone.now(), ['é 细 😀 \\ " %s', 0.25], None),
        (2, "b", False, None, [], None),
    ]
    insert_rows(Topic, names, rows, course=course.pk)
    assert list(Topic.objects.order_by("number").values_list(*names)) == rows


def test_a_write_of_many_rows_ends_with_a_plain_statement(course):
    """Only that starts PostgreSQL's clock on an idle transaction."""

    def note(execute, sql, parameters, many, context):
        calls.append(many)
        return execute(sql, parameters, many, context)

    calls = []
    insert_rows(Pending, ["resource_id"], zip(range(3)), course=course.pk, job="read")
    rows = [
        ("mine", pk)
        for pk in set(Pending.objects.filter(course=course.pk).values_list("pk", flat=True))
    ]
    with connection.execute_wrapper(note):
        update_rows(Pending, ["job"], rows)
    assert calls == [True, False]
    assert set(Pending.objects.filter(course=course.pk).values_list("job", flat=True)) == {"mine"}


def test_a_condition_takes_any_number_of_values(course):
    many = range(12_000)
    insert_rows(Pending, ["resource_id"], zip(many), course=course.pk, job="read")
    set_rows(Pending, {"job": "mine"}, resource_id__in=many[1:])
    assert set(
        filter_in(
            Pending.objects.values_list("resource_id", flat=True), job="read", resource_id__in=many
        )
    ) == {0}
    delete_rows(Pending, resource_id__in=[])
    delete_rows(Pending, job="mine", resource_id__in=many[:-1])
    assert sorted(Pending.objects.values_list("resource_id", flat=True)) == [0, many[-1]]
    assert filter_in(Pending.objects.all(), job="mine", resource_id__in=many)
    assert not filter_in(Pending.objects.all(), job="mine", resource_id__in=many[:-1])


@pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite has one writer at a time")
@pytest.mark.django_db(transaction=True)
def test_a_delete_does_not_wait_for_rows_that_it_leaves(course):
    mine, other = (Topic.objects.create(course=course, number=number) for number in (1, 2))
    rows = [(topic.pk, rank, "text") for topic in (mine, other) for rank in range(8)]
    insert_rows(Keyphrase, ["topic", "rank", "text"], rows)

    def delete_mine():
        try:
            delete_rows(Keyphrase, topic__in=[mine.pk])
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as thread, transaction.atomic():
        Keyphrase.objects.filter(topic=other).update(text="held")
        thread.submit(delete_mine).result(timeout=10)
    assert set(Keyphrase.objects.filter(rank=0).values_list("topic", flat=True)) == {other.pk}


def test_rows_share_statements_only_as_far_as_their_length_allows(course, monkeypatch):
    monkeypatch.setattr("phrasemine_app.models.bulk._MOST_CHARACTERS", 800)
    bodies = ["a" * 100, "b" * 100, "c" * 1000, "d" * 100]
    with CaptureQueriesContext(connection) as queries:
        insert_rows(Resource, ["key", "body"], [(b[0], b) for b in bodies], course=course.pk)
    assert sum("INSERT" in query["sql"] for query in queries) == 3
    assert [*course.resources.order_by("pk").values_list("body", flat=True)] == bodies
