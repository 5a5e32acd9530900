import pytest

from phrasemine_app.formats.reading import read_file
from testkit.samples import shapes, texts
from tests.formats.shown import file_html


def read(name, middle):
    """The document, and both its text and its page, with a line before and after `middle`."""
    data = f"Before it.\n\n{middle}\n\nAfter it.\n".encode()
    document = read_file(name, data)
    outputs = " ".join(texts(document)), file_html(name, data)
    assert all("Before it." in output and "After it." in output for output in outputs)
    return document, outputs


WITHHELD = {
    ("a.md", "comments"): [
        "Ask <!-- Secret\n\n- Secret --> now.",
        "| a | b |\n|---|---|\n| Ask <!-- Secret | Secret --> | c |",
        "Ask\n[//]: # (Secret)",
        "[comment]: <> (Secret (very))",
        "{% comment %}\nSecret\n```\nSecret\n```\n{% endcomment %}",
        "Ask {# Secret #} now.",
        "{::comment}\nSecret\n{:/comment}",
        "{/* Secret */}",
        "!!! note\n\n    Ask <!-- Secret -->",
        "- Ask\n\n    {# Secret #}",
        "Ask %%Secret%% now.\n\n%%\nSecret\n%%",
        "```{note}\nAsk\n```\n\n% Secret\n\n{# Secret #}",
    ],
    ("a.md", "solutions"): [
        "::::: challenge\nAsk\n:::: solution\n## Key\n::: hint\nSecret\n:::\nSecret\n::::\n:::::",
        "::: instructor\n```\n:::\n```\nSecret\n:::",
        "::: {#one .solution}\nSecret\n:::",
        '::: {.callout-tip collapse="true"}\n## Solution\nSecret\n:::',
        '::: {.content-visible when-profile="instructor"}\nSecret\n:::',
        "> ## Task\n> Ask\n> > ## Key\n> > Secret\n> >\n> > ~~~\n> > Secret\n> > ~~~\n"
        "> > {: .output}\n> {: .solution}\n{: .challenge}",
        "Ask\n\n- Secret\n\n- Secret\n{: .solution}",
        "{: .solution}\n> Secret",
        "Ask [Secret]{.solution}",
        "````{exercise}\nAsk\n```{solution} one\nSecret\n```\n````",
        "````{solution} one\n```python\nSecret\n```\nSecret\n````",
        "```{solution-start} one\n```\nSecret\n```{solution-end}\n```",
        ":::{admonition} Answer\n:class: dropdown\nSecret\n:::",
        '??? success "Solution"\n\n    Secret\n\n    Secret',
        '!!! note "Solution"\n    Secret',
        '!!! note\n    Ask\n\n!!! tip "Answer 2"\n\n    Secret',
        '::: {.callout-note title="Solution"}\nSecret\n:::',
        "```{admonition} Solution\nSecret\n```",
        "```{r sum-solution}\nSecret\n```",
        "::: solution\n## Loops\nSecret\n:::",
        ":::: challenge\nAsk\n::: solution\n## On Linux\nSecret\n:::\n::::",
        "```python\nAsk\n### BEGIN SOLUTION\nSecret\n```",
        "<pre>Ask\n# BEGIN SOLUTION\nSecret\n# END SOLUTION</pre>",
        "Begin answer\n\nSecret\n\nEnd answer",
        "> [!solution]- One\n> Secret",
        "Ask {% if site.show_solutions %}Secret{% endif %}",
        "{{% solution %}}\nSecret\n{{% /solution %}}",
        "<details>\n<summary>Answer</summary>\n\nSecret\n\n</details>",
        "Ask\n<!-- BEGIN SOLUTION -->\nSecret\n<!-- END SOLUTION -->",
        "```python\nAsk\n### BEGIN SOLUTION\nSecret\n### END SOLUTION\n```",
        "## Two {.solution}\nSecret\n### More\nSecret\n## Ask",
    ],
    ("a.md", "hidden"): [
        "```{r, include=FALSE}\nSecret\n```",
        "```{python}\n#| echo: false\nSecret\n```",
        "::: {.content-hidden}\nSecret\n:::",
        "```{code-cell} python\n:tags: [remove-cell]\nSecret\n```",
    ],
    ("a.rst", "comments"): [
        ".. for staff: Secret",
        "..\n   Secret\n\n   Secret",
        ".. note::\n\n   Ask\n\n   .. Secret\n      Secret",
        ".. todo:: Secret",
    ],
    ("a.rst", "solutions"): [
        ".. solution:: one\n\n   Secret\n\n   Secret",
        ".. only:: instructor\n\n\tSecret",
        ".. admonition:: Solution\n   :class: toggle\n\n   Secret",
        ".. container:: solution\n\n   Secret",
        ".. rst-class:: solution\n\nSecret",
    ],
    ("a.txt", "solutions"): [
        "BEGIN SOLUTION\nSecret\n\nEND SOLUTION",
        "Ask BEGIN SOLUTION Secret END SOLUTION",
    ],
}


@pytest.mark.parametrize(
    ("name", "kind", "source"),
    [(*key, source) for key, sources in WITHHELD.items() for source in sources],
)
def test_comments_and_marked_blocks_are_left_out_and_reported(name, kind, source):
    document, outputs = read(name, source)
    for output in outputs:
        assert "Secret" not in output
        assert ("Ask" in output) == ("Ask" in source)
    assert document.withheld == {kind}


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.md", "## Solution\n\n**Solution:** Lesson"),
        ("a.md", "```html\n<!-- Lesson -->\n```"),
        ("a.md", "Write `{# Lesson #}`."),
        ("a.md", "````\n::: solution\nLesson\n:::\n````"),
        ("a.md", "## One {#one}\n\nLesson\n\n## Two {#two}"),
        ("a.md", "::: callout\nLesson\n:::"),
        ("a.md", "Is x %% 2 in this Lesson like y %% 3 too?"),
        ("a.md", "% Lesson"),
        ("a.md", "Use %%timeit in this Lesson or %%bash to run"),
        ("a.md", "    <!-- Lesson -->"),
        ("a.md", "{% highlight html %}\n<!-- Lesson -->\n{% endhighlight %}"),
        ("a.md", ":::: solution\n\n### Windows\n\nLesson\n::::"),
        ("a.md", "> ## macOS\n> Lesson\n{: .solution}"),
        ("a.md", "BEGIN ANSWER\n\nLesson"),
        ("a.md", "Begin solution\n\nLesson"),
        ("a.md", "Note: Lesson\n\n---"),
        ("a.md", "Note:\nLesson"),
        ("a.md", "{{< instructor >}} Lesson"),
        ("a.md", "<!-- prettier-ignore -->\nLesson"),
        ("a.rst", "Write::\n\n   .. Lesson"),
        ("a.rst", ".. code-block:: rst\n\n   .. Lesson"),
        ("a.rst", ".. [1] Lesson"),
        ("a.rst", "..\n\n   Lesson"),
        ("a.rst", "... Lesson"),
        ("a.txt", "BEGIN ANSWER ON A NEW PAGE\n\nLesson"),
    ],
)
def test_what_only_looks_like_a_mark_stays(name, source):
    document, outputs = read(name, source)
    assert all("Lesson" in output for output in outputs)
    assert not document.withheld


def test_a_solution_that_is_never_closed_takes_the_rest():
    assert texts(read_file("a.md", b"Ask\n\n::: solution\nSecret\n\nSecret")) == ["Ask"]
    assert texts(read_file("a.md", b"Ask\n\nBEGIN SOLUTION\n\nSecret")) == ["Ask"]


def test_a_solution_that_is_never_closed_ends_with_its_listing():
    page = b"<pre>Ask\n# BEGIN SOLUTION\n<b>Secret</b></pre><p>Next</p>"
    assert texts(read_file("a.html", page)) == ["Ask", "Next"]


@pytest.mark.parametrize(
    "notes",
    [
        "::: notes\n- Say this.\n:::",
        "???\nSay this.\n---",
        "Note:\nSay this.\n\n---",
        "---\n\nNote: Say this.\n\n---",
    ],
)
def test_slide_notes_in_markdown_are_notes(notes):
    document, (_, page) = read("a.md", notes)
    assert shapes(document)[1:] == [("note", "Say this."), ("paragraph", "After it.")]
    assert document.withheld == {"notes"}
    assert "Say" not in page


@pytest.mark.parametrize(
    ("note", "withheld"),
    [("NOTE\nCut this part.", {"comments"}), ("NOTE Confidence: 0.91", set()), ("", set())],
)
def test_a_note_in_captions_is_reported_unless_a_tool_wrote_it(note, withheld):
    document = read_file("a.vtt", f"WEBVTT\n\n{note}\n\n00:01.000 --> 00:02.000\nRoots.\n".encode())
    assert (texts(document), document.withheld) == (["Roots."], withheld)
