import pytest

from phrasemine_app.formats.reading import read_file


@pytest.mark.parametrize("name", ["a.html", "a.md"])
@pytest.mark.parametrize(
    ("source", "kind"),
    [
        ("{% comment %}Secret{% endcomment %} Lesson", "comments"),
        ("{# Secret #} Lesson", "comments"),
        ("{% if instructor %}<b>Secret</b>{% else %}Lesson{% endif %}", "solutions"),
        ("{% if site.student %}Lesson{% else %}Secret{% endif %}", "solutions"),
        ("{% unless student %}Secret{% endunless %} Lesson", "solutions"),
        ("{% unless instructor %}Lesson{% else %}Secret{% endunless %}", "solutions"),
        ('{% if role != "teacher" %}Lesson{% else %}Secret{% endif %}', "solutions"),
        ("{% if a %}Lesson{% elsif solutions and not b %}Secret{% endif %}", "solutions"),
        (
            "{% if staff %}{% for a in b %}{% else %}Secret{% endfor %}{% endif %}Lesson",
            "solutions",
        ),
        ("{% capture solution %}Secret{% endcapture %} Lesson", "solutions"),
        ("Lesson {% if false %}Secret{% endif %}", "hidden"),
    ],
)
def test_what_a_template_keeps_from_learners_is_withheld(name, source, kind):
    document = read_file(name, f"Which planet?\n\n{source}\n\nAnd why?".encode())
    assert "Secret" not in document.html
    assert all(words in document.html for words in ("Which planet?", "Lesson", "And why?"))
    assert document.withheld == {kind}


@pytest.mark.parametrize(
    "source",
    [
        "<pre>{% comment %}Lesson{% endcomment %}</pre>",
        "<p><code>{# Lesson #}</code></p>",
        "{% raw %}{% if instructor %}Lesson{% endif %}{% endraw %}",
        "<p>Write {% comment %} first.</p><p>Lesson</p>",
        "{% if page.title %}Lesson{% endif %}",
    ],
)
def test_a_page_about_templates_keeps_its_examples(source):
    document = read_file("a.html", source.encode())
    assert "Lesson" in document.html
    assert not document.withheld
