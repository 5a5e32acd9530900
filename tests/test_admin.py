import pytest
from django.apps import apps
from django.contrib import admin
from django.contrib.admin.models import LogEntry
from django.urls import reverse

from phrasemine_app.models import Course, Resource


def address(model, view, *args):
    return reverse(f"admin:phrasemine_app_{model}_{view}", args=args)


def test_every_list_and_form_opens(admin_client, mined_course, learner):
    models = apps.get_app_config("phrasemine_app").get_models()
    for model in filter(admin.site.is_registered, models):
        name = model._meta.model_name
        assert admin_client.get(address(name, "changelist")).status_code == 200
        for row in model.objects.all()[:1]:
            assert admin_client.get(address(name, "change", row.pk)).status_code == 200
    assert admin_client.get(address("topic", "add")).status_code == 403


def test_a_resource_added_in_the_admin_is_mined(admin_client, course, mine):
    form = {"course": course.pk, "body": "Tides.", "format": "text", "position": 0, "published": 1}
    admin_client.post(address("resource", "add"), form)
    mine(course)
    assert course.placements.count() == 1


def test_mined_resources_and_courses_can_be_deleted(admin_client, mined_course):
    ids = list(mined_course.resources.values_list("pk", flat=True))
    form = {"action": "delete_selected", "_selected_action": ids, "post": "yes"}
    admin_client.post(address("resource", "changelist"), form)
    assert not mined_course.topics.exclude(label="").exists()
    assert {entry.object_repr for entry in LogEntry.objects.all()} == set(map(str, ids))
    admin_client.post(address("course", "delete", mined_course.pk), {"post": "yes"})
    assert not Course.objects.exists()


@pytest.mark.parametrize("bond", ["origin", "part_of"])
def test_a_mirror_or_a_part_can_only_be_looked_at(admin_client, add_lesson, bond):
    bonds = {"origin": "school.lesson:1", "part_of": add_lesson("cells", 0)}
    bound = add_lesson("cells", 1, **{bond: bonds[bond]})
    assert admin_client.get(address("resource", "change", bound.pk)).status_code == 200
    for view in ("change", "delete"):
        form = {"body": "Tides.", "format": "text", "position": 0, "post": "yes"}
        assert admin_client.post(address("resource", view, bound.pk), form).status_code == 403
    form = {"action": "delete_selected", "_selected_action": [bound.pk], "post": "yes"}
    admin_client.post(address("resource", "changelist"), form)
    assert Resource.objects.get(pk=bound.pk).body == bound.body


def test_no_action_publishes_a_part_of_a_draft(admin_client, add_lesson):
    part = add_lesson("cells", 1, published=False, part_of=add_lesson("cells", 0, published=False))
    form = {"action": "publish", "_selected_action": [part.pk]}
    assert admin_client.post(address("resource", "changelist"), form).status_code == 302
    assert not Resource.objects.filter(published=True).exists()
