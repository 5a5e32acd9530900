import pytest

from phrasemine_app.formats.document import Notice
from phrasemine_app.formats.reading import read_text, show_text
from testkit.samples import texts

MATH = "<math><semantics><msup><mi>x</mi><mn>2</mn></msup>"
MATH += "<annotation>a</annotation></semantics></math>"


@pytest.mark.parametrize(
    ("tex", "text"),
    [
        (r"\frac{3}{4}", "3/4"),
        (r"1\frac{1}{2}mv^2", "1 1/2 mv^2"),
        (r"\frac{a+b}{2c}", "(a+b)/(2c)"),
        (r"\frac{1}{\frac{a}{b}}", "1/(a/b)"),
        (r"2\left(x+5\right)", "2(x+5)"),
        (r"3\times10^8", "3×10^8"),
        (r"x^2\,dx", "x^2 dx"),
        (r"e^{i\pi}+{ab}^2", "e^(iπ)+(ab)^2"),
        (r"\sqrt{49}+\sqrt[3]{x+1}", "√49+(x+1)^(1/3)"),
        (r"\mathbf{v}_1\sin x_i", "v1 sin x_i"),
        (r"\Big\vert \text{a <b>} \Big\vert", "|a <b>|"),
        (r"\begin{bmatrix}1&2\\3&4\end{bmatrix}", "[1 2; 3 4]"),
        (r"\newcommand{\half}[1]{\frac{#1}{2}} \half{x}", "x/2"),
    ],
)
def test_a_formula_reads_as_one_line(tex, text):
    document = show_text(f"${tex}$", "markdown")
    assert texts(document) == [text]
    assert document.html.count("<math") == 1


@pytest.mark.parametrize(
    "markup",
    [
        r"\(x^2\)",
        "$$x^<br>2$$",
        "[mathjaxinline]x^2[/mathjaxinline]",
        '<img class="equation_image" src="/equation_images/x" data-equation-content="x^2">',
        '<img class="texrender" src="https://example.org/pix.png" alt="x^2">',
        f'<span class="katex"><span>{MATH}</span><span aria-hidden="true">x2</span></span>',
        f'<span class="mwe-math-element"><i style="display:none">{MATH}</i><img src="a"></span>',
        f'<span class="MathJax">x2{MATH}</span><script type="math/tex">x^2</script>',
        f'<mjx-container class="MathJax"><svg></svg><mjx-assistive-mml>{MATH}</mjx-container>',
    ],
)
def test_however_a_page_holds_a_formula_it_is_there_once_unless_it_is_hidden(markup):
    document = show_text(f"<p>So {markup} grows.</p><p hidden>{markup}</p>", "html")
    assert texts(document) == ["So x^2 grows."]
    assert (document.html.count("<math"), document.html.count("<img")) == (1, 0)


@pytest.mark.parametrize(
    "text",
    [
        "It costs $5 or $10.",
        "From $5-$10, or US$3 and CA$4.",
        "Pay 5 $ o 6 $ hoy.",
        "Set $HOME/$USER first.",
        "Cheap is $$ and dear is $$$.",
    ],
)
@pytest.mark.parametrize("format", ["markdown", "html", "text"])
def test_prices_and_variables_are_no_formulas(text, format):
    assert texts(read_text(text, format)) == [text]


def test_markdown_leaves_a_formula_alone_and_a_formula_leaves_code_alone():
    text = "For $5, $p<q*r*s>t$ or `$a$`\n\n$$\na\n- b\n$$\n\n- c\n\n      $x$"
    assert texts(read_text(text, "markdown")) == ["For $5, p<q*r*s>t or $a$", "a−b", "c", "$x$"]


@pytest.mark.parametrize("tex", [r"\unheard{x}", r"\def\a{\a\a}\a", r"\frac{1}{\left("])
def test_tex_that_cannot_be_converted_is_shown_and_told_but_is_no_word(tex):
    document = show_text(f"So ${tex}$ grows.", "markdown")
    assert (texts(document), document.notices) == (["So grows."], (Notice("formula"),))
    assert '<code class="tex">' in document.html


def test_a_formula_holds_no_link():
    assert "javascript" not in show_text(r"$\href{javascript:x()}{a}$", "markdown").html


def test_older_mathml_is_spelt_as_browsers_now_need():
    math = '<math><mfenced><mi>\n x\n</mi><mi mathvariant="double-struck">R</mi></mfenced></math>'
    document = show_text(math, "html")
    assert texts(document) == ["(x,ℝ)"]
    assert "<mo>(</mo><mi>x</mi>" in document.html


def test_an_invisible_operator_leaves_no_gap_but_a_narrow_one_after_a_function():
    formula = "<mi>sin</mi><mo>&#x2061;</mo><mi>x</mi><mo>&#x2062;</mo><mi>y</mi>"
    document = show_text(f"<math>{formula}</math>", "html")
    assert "<mo>" not in document.html
    assert document.html.count("<mspace") == 1
    assert texts(document) == ["sin xy"]
