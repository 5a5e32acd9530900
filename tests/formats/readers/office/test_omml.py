import pytest

from phrasemine_app.formats.reading import read_file
from testkit.samples import docx, odt, pptx, shape, texts


def r(text, properties=""):
    return f"<r><rPr>{properties}</rPr><t>{text}</t></r>"


def node(tag, settings=None, **parts):
    own = "".join(f'<{name} val="{value}"/>' for name, value in (settings or {}).items())
    held = "".join(f"<{name}>{content}</{name}>" for name, content in parts.items())
    return f"<{tag}><{tag}Pr>{own}</{tag}Pr>{held}</{tag}>"


def read(formula):
    return read_file("a.docx", docx(f"<w:p><oMath>{formula}</oMath></w:p>"))


HALF = node("f", num=r("1"), den=r("2"))
X, N = "<mi>x</mi>", "<mi>n</mi>"


@pytest.mark.parametrize(
    ("formula", "text"),
    [
        (node("f", num=r("3"), den=r("4")), "3/4"),
        (node("f", num=r("a+b"), den=r("2")), "(a+b)/2"),
        (node("rad", {"degHide": 1}, deg=r("3"), e=r("49")) + r("=7"), "√49=7"),
        (r("2") + node("d", e=r("x+5")), "2(x+5)"),
        (node("sSup", e=r("1") + r("0"), sup=r("8")), "10^8"),
        (node("func", fName=r("sin", '<sty val="p"/>'), e=r("θ")), "sin θ"),
        (r("a&lt;b") + r(" if so", "<nor/>"), "a<b if so"),
        (r("x=") + r("42", "<w:vanish/>") + node("phant", {"show": 0}, e=r("42")), "x="),
        (r("x=") + f"<w:del>{HALF}</w:del><w:ins>{r('3')}</w:ins>", "x=3"),
    ],
)
def test_a_formula_reads_as_it_is_meant(formula, text):
    assert texts(read(formula)) == [text]


@pytest.mark.parametrize(
    ("formula", "mathml"),
    [
        (node("rad", deg=r("n"), e=r("x")), f"<mroot>{X}{N}</mroot>"),
        (node("sSubSup", e=r("x"), sub=r("n"), sup=r("x")), f"<msubsup>{X}{N}{X}</msubsup>"),
        (node("nary", {"chr": "∑"}, sub=r("n"), sup="", e=r("x")), f"<mo>∑</mo>{N}</munder>{X}"),
        (node("nary", sub=r("n"), sup=r("x"), e=r("x")), f"<msubsup><mo>∫</mo>{N}{X}</msubsup>"),
        (node("d", {"begChr": "{", "endChr": ""}, e=r("x")), f"<mrow><mo>{{</mo>{X}</mrow>"),
        (node("f", {"type": "noBar"}, num=r("n"), den=r("x")), '<mfrac linethickness="0">'),
        (node("acc", {"chr": "\u20d7"}, e=r("x")), f'<mover accent="true">{X}<mo>→</mo>'),
        (node("limLow", e=r("x"), lim=r("n")), f"<munder>{X}{N}</munder>"),
        (node("sPre", sub=r("n"), sup=r("n"), e=r("x")), f"{X}<mprescripts></mprescripts>{N}{N}"),
        (node("m", mr=f"<e>{r('x')}</e><e/>"), f"<mtr><mtd>{X}</mtd><mtd><mrow></mrow></mtd>"),
        (node("eqArr", e=r("x&amp;=n")), f"<mtd><mrow>{X}<mo>=</mo>{N}</mrow></mtd>"),
        (r("RA", '<scr val="double-struck"/>'), "<mi>ℝ</mi><mi>𝔸</mi>"),
    ],
)
def test_each_structure_has_its_mathml(formula, mathml):
    assert mathml in read(formula).html


def test_a_slides_formula_is_read_and_its_picture_is_not():
    choice = shape("Take ").replace("</p>", f"<m><oMath>{HALF}</oMath></m></p>")
    both = f"<Choice>{choice}</Choice><Fallback><pic/></Fallback>"
    document = read_file("a.pptx", pptx([f"<AlternateContent>{both}</AlternateContent>"]))
    assert (texts(document), document.notices) == (["Take 1/2"], ())


def test_an_opendocument_formula_is_read_without_its_source():
    formula = (
        '<m:math xmlns:m="http://www.w3.org/1998/Math/MathML" display="block"><m:semantics>'
        "<m:msqrt><m:mn>49</m:mn></m:msqrt><m:annotation>sqrt %% Secret</m:annotation>"
        "</m:semantics></m:math>"
    )
    body = '<p>Find <frame><object href="./Object 1"/><image href="./Preview"/></frame>.</p>'
    document = read_file("a.odt", odt(body, extra={"Object 1/content.xml": formula}))
    assert document.html == "<p>Find <math><msqrt><mn>49</mn></msqrt></math>.</p>"
