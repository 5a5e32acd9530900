"""Hiding a topic, as an instructor does it."""

from importlib.resources import files

from playwright.sync_api import expect

from phrasemine_app.services.importing import import_paths
from phrasemine_app.services.topics import curate


def test_a_hidden_topic_is_marked_and_its_resources_can_be_unpublished(
    open_page, violations, course, instructor, mine
):
    import_paths(course, [files("elearning_site") / "sample_course"], publish=True)
    mine(course)
    leaves = (
        course.topics.filter(own_size__gt=2)
        .exclude(parent=None)
        .filter(parent__parent=None)
        .order_by("number")
    )
    leaf, last = leaves.first(), leaves.last()
    tops = course.topics.filter(parent=None).exclude(pk__in=[leaf.parent_id, last.parent_id])
    curate.hide(tops.first())
    page = open_page(instructor)
    page.goto(leaf.get_absolute_url())
    page.get_by_text("Hide", exact=True).click()
    expect(page.get_by_text("can still read")).to_be_visible()
    assert violations(page) == []
    page.get_by_role("button", name="Hide from learners").dblclick()
    expect(page.get_by_text("Hidden from learners")).to_be_visible()
    assert leaf.corrections.count() == 1

    page.goto(course.get_absolute_url())
    expect(page.locator(".pm-map-cell .pm-badge:visible")).to_have_count(1)
    assert violations(page) == []
    page.goto(leaf.get_absolute_url() + "merge/")
    expect(page.get_by_role("button", name="Merge here").first).to_be_disabled()
    page.goto(last.get_absolute_url() + "merge/?q=e")
    expect(page.locator(".pm-list .pm-badge").first).to_have_text("Hidden")

    page.goto(last.get_absolute_url())
    page.get_by_text("Hide", exact=True).click()
    page.get_by_label("Also unpublish").check()
    page.get_by_role("button", name="Hide from learners").click()
    expect(page.get_by_text("drafts now")).to_be_visible()
    assert course.resources.filter(published=False).count() == last.size
