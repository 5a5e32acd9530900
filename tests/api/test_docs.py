from phrasemine_app.services import api_tokens
from tests.hosting.following import Site, examples


def test_the_documented_requests_work(live_server, course, instructor, mine, tmp_path):
    site = Site(tmp_path)
    site.environment |= {"SITE": live_server.url, "TOKEN": api_tokens.issue(instructor, "Docs")}
    site.environment["no_proxy"] = "localhost"
    site.append("notes.md", "# Notes\n\nThe cell membrane.")
    script = dict(examples("api.md"))["sh"]
    site.run(script)
    mine(course)
    assert '"matches":["membrane"]' in site.run(script)
    assert set(course.resources.values_list("key", flat=True)) == {"week1/osmosis", "notes.md"}
