import pytest

from tests.formats.shown import display_html, file_html

ACTIVE = (
    '<p onclick="x()">Safe</p><script>x()</script><a href="javascript:x()">link</a>'
    '<img src="https://example.org/t.gif"><svg onload="x()"></svg>'
)


@pytest.mark.parametrize("format", ["html", "markdown"])
def test_nothing_that_runs_or_fetches_is_shown(format):
    shown = display_html(ACTIVE, format)
    assert "<p>Safe</p>" in shown
    assert not any(part in shown for part in ("x()", "<img", "<svg"))


def test_plain_text_stays_text():
    assert display_html("a <b>\nc\n\nd", "text") == "<p>a &lt;b&gt;<br>c</p><p>d</p>"


def test_a_file_is_shown_without_its_navigation_or_its_title_again():
    page = b"<nav>Home</nav><h1>Roots</h1><p>They <b>grow</b>.</p>"
    assert file_html("a.HTML", page) == "<p>They <b>grow</b>.</p>"


@pytest.mark.parametrize(
    ("markup", "address", "words"),
    [
        ('<iframe src="//example.org/v?a=1"></iframe>', "/v?a=1", "example.org/v?a=1"),
        ('<video><source src="https://example.org/v.mp4"></video>', "/v.mp4", "example.org/v.mp4"),
    ],
)
def test_media_on_another_site_becomes_a_link(markup, address, words):
    url = f"https://example.org{address}"
    link = f'<a class="media" href="{url}" rel="noopener noreferrer">{words}</a>'
    assert display_html(markup, "html") == link


def test_a_picture_on_another_site_becomes_a_link_that_says_so():
    shown = display_html('<img src="https://example.org/a" alt="A cell">', "html")
    assert 'href="https://example.org/a" data-embed="picture" title="A cell"' in shown


@pytest.mark.parametrize(("target", "is_offered"), [("big.JPG", True), ("enrol", False)])
def test_a_linked_picture_can_be_shown_if_its_link_only_enlarges_it(target, is_offered):
    markup = f'<a href="https://example.org/{target}"><img src="//example.org/a.png"></a>'
    shown = display_html(markup, "html")
    assert ('data-embed="picture"' in shown, target in shown) == (is_offered, not is_offered)


def test_a_picture_is_shown_only_if_the_text_holds_it_and_it_cannot_run():
    held = '<img src="data:image/png;base64,iVBORw0KGgo=" alt="A cell">'
    assert display_html(held, "html") == held
    assert display_html(held.replace("iVB", "AAA"), "html") == '<i class="media">A cell</i>'
    assert "data:" not in display_html('<a href="data:text/html,x">a</a>', "html")


def test_a_formula_is_shown_once():
    formula = "<math><semantics><mi>x</mi><annotation>\\xi</annotation></semantics></math>"
    assert display_html(formula, "html") == "<math><mi>x</mi></math>"


def test_an_embedded_player_leads_to_its_videos_page():
    frame = '<iframe src="https://www.youtube.com/embed/abcdefghijk?rel=0"></iframe>'
    assert '"https://www.youtube.com/watch?v=abcdefghijk"' in display_html(frame, "html")
