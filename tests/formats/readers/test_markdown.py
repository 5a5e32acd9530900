import pytest

from phrasemine_app.formats.reading import read_file, show_text
from testkit.samples import shapes, texts


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (":::: challenge\nRoots\n::: {.column width=5}\n:::\n::::", '"label">Challenge</b>'),
        ("::: {.callout-tip title='Roots'}\n:::", "<b>Roots</b>"),
        ("```{note}\n:class: dropdown\nRoots\n```", "<blockquote>"),
        ("```{figure} a.png\n:alt: Hair\nRoots\n```", '<img src="a.png" alt="Hair">'),
        ("!!! tip\n    Roots", "<p>Roots</p>"),
        ("> [!WARNING]\n> Roots", '"label">Warning</b>'),
        ("## Roots {#sec-a .unnumbered}", 'id="doc-sec-a"'),
        ("Roots\n{: .lead}", "<p>Roots"),
        ("[Roots]{.underline}![](a.png){alt='A hair' width=50%}", '<img src="a.png" alt="A hair">'),
        ("{% if a %}[Roots]({{ site.baseurl }}/a.html){% endif %}", 'href="/a.html"'),
        ('[Roots]({{< ref "a.md" >}}) {{< youtube abcdefghijk >}}', 'data-embed="youtube"'),
        ("Roots {% block a %}", "{% block a %}"),
        ("\\index{root!hair}\n\\emph{Roots}\n\\VerbatimInput{../a.py}", 'href="../a.py"'),
        ("{term}`Roots`", "<p>Roots</p>"),
    ],
)
def test_a_dialects_markup_is_shown_as_meant_and_is_no_word(text, shown):
    document = show_text(text, "markdown", "A title")
    assert texts(document) == ["Roots"]
    assert shown in document.html


@pytest.mark.parametrize(
    "text", [r"Open C:\Users\index now.", "The set {x=1} or {a, b}.", "a ::: b"]
)
def test_what_only_looks_like_markup_stays(text):
    assert texts(show_text(text, "markdown")) == [text]


@pytest.mark.parametrize(
    ("name", "opening"),
    [
        ("a.Rmd", "```{r fit, eval=TRUE}"),
        ("a.qmd", "```{r}\n#| label: a"),
        ("a.mkd", "``` {.r .b}"),
    ],
)
def test_a_chunk_is_code_in_its_language(name, opening):
    code = "if (a) b$c$d\n::: note\n{% e %}"
    document = read_file(name, f"---\ntitle: Fit\n---\n{opening}\n{code}\n```\nDone".encode())
    assert (document.title, shapes(document)) == ("Fit", [("code", code), ("paragraph", "Done")])
    assert '<pre data-language="r"><code><span class=' in document.html


def test_footnotes_scripts_and_raw_tags_are_read():
    text = "H~2~O[^a] at 10^3^ {% raw %}`{% if a %}`{% endraw %}\n\n[^a]: Water."
    assert texts(show_text(text, "markdown")) == ["H2O at 10^3 {% if a %}", "1. Water."]


@pytest.mark.parametrize(
    "text",
    [
        "![](Secret.png){.solution}",
        '[Secret]{style="display: none"}',
        '::: {style="display: none"}\n![](Secret.png)\n:::',
        "\\begin{solution}\nSecret\n\\end{solution}",
        "\\begin{comment}\nSecret\n\\end{comment}",
        "$\\phantom{\\text{Secret}} \\textcolor{white}{\\text{Secret}}$ $$ % Secret\n$$",
        "$\\unheard \\phantom{Secret}$",
        '<span style="visibility: hidden">$\\text{Secret}$</span>',
    ],
)
def test_what_a_dialect_hides_stays_hidden(text):
    document = show_text(f"Ask\n\n{text}\n\nMore", "markdown")
    assert texts(document) == ["Ask", "More"]
    assert "Secret" not in document.html


@pytest.mark.parametrize(
    "table",
    [
        "| Fruit | Price |\n|---|--:|\n| Ripe fig | 2 |\n| Plum | 10 |",
        "+-------+-------+\n| Fruit | Price |\n+=======+======:+\n| Ripe  | 2     |\n"
        "| fig   |       |\n+-------+-------+\n| Plum  | 10    |\n+-------+-------+",
        "Fruit      Price\n--------  ------\nRipe fig       2\nPlum          10",
        "--------------\nFruit    Price\n------  ------\nRipe         2\nfig\n\n"
        "Plum        10\n--------------",
    ],
    ids=["pipe", "grid", "simple", "multiline"],
)
def test_each_kind_of_table_has_its_cells_and_its_alignment(table):
    document = show_text(f"Buy these.\n\n{table}\n\nEat them.", "markdown")
    assert texts(document) == [
        "Buy these.",
        "Fruit | Price",
        "Ripe fig | 2",
        "Plum | 10",
        "Eat them.",
    ]
    assert '<td>Plum</td>\n<td data-align="right">10</td>' in document.html


def test_what_only_looks_like_a_table_is_left_as_it_is():
    merged = "+---+---+\n| wide  |\n+---+---+\n| a | b |\n+---+---+"
    assert shapes(show_text(merged, "markdown")) == [("code", merged)]
    assert shapes(show_text(f"```\n{merged}\n```", "markdown")) == [("code", merged)]
    assert texts(show_text("Above\n\n--- ---\n\nBelow\n\n--- ---", "markdown")) == [
        "Above",
        "Below",
    ]
