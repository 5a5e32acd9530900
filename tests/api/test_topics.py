"""Topics, corrections, concepts and search."""

import pytest


@pytest.mark.parametrize("is_staff", [False, True])
def test_the_trees_are_those_that_the_pages_show(mined_course, staff, student, pages, is_staff):
    mined_course.resources.filter(key="cells-0").update(restricted=True)
    caller, shown = staff if is_staff else student, pages(mined_course, is_staff)

    def keys(path, **query):
        return [resource["key"] for resource in caller.all(path, page_size=2, **query)]

    topics, concepts = caller.all("topics/", page_size=2), caller.all("concepts/")
    assert len(topics) > 2
    for ours, theirs in zip(topics, shown["topics"], strict=True):
        assert all(ours[name] == theirs[name] for name in ("id", "parent", "label", "keyphrases"))
        assert keys(f"topics/{ours['id']}/resources/") == theirs["resources"]
        assert sorted(keys(f"topics/{ours['id']}/resources/", also=1)) == sorted(theirs["also"])
    assert sum(top["size"] for top in caller.all("topics/", parent="none")) == 14 + is_staff
    assert [c["terms"] for c in concepts] == [c["terms"] for c in shown["concepts"]]

    def at_or_below(concept):
        below = [each for each in shown["concepts"] if each["parent"] == concept["id"]]
        return set(concept["resources"]).union(*map(at_or_below, below))

    for theirs in shown["concepts"][:4]:
        assert set(keys(f"concepts/{theirs['id']}/resources/")) == at_or_below(theirs)
        below = [c for c in concepts if str(c["parent"]) == theirs["id"]]
        assert caller.all("concepts/", parent=theirs["id"]) == below


def test_each_kind_of_correction_is_made_and_undone(mined_course, staff, student, home, mine):
    cells, markets, motion = (home(f"{name}-0").address for name in ("cells", "markets", "motion"))
    first = staff.get("keys/cells-0")["id"]
    asked = [
        {"kind": "rename", "topic": markets, "name": "Trade"},
        {"kind": "split", "topic": cells, "resources": [first]},
        {"kind": "pin", "resource": first, "topic": markets},
        {"kind": "ban", "phrase": "tariff"},
        {"kind": "regrain", "finer": True},
        {"kind": "reorder", "topic": cells, "before": None},
        {"kind": "create", "name": "Revision"},
        {"kind": "move", "topic": cells, "under": markets},
        {"kind": "summarise", "topic": markets, "text": "Buying and selling."},
        {"kind": "hide", "topic": cells},
        {"kind": "merge", "topic": motion, "into": markets},
    ]
    assert {staff.send("POST", "corrections/", each).status_code for each in asked} == {201}
    assert student.get(f"topics/{motion}/")["label"] == "Trade"
    assert student.get(f"topics/{markets}/")["summary"] == "Buying and selling."
    assert student.send("GET", f"topics/{cells}/").status_code == 404
    made = staff.all("corrections/")
    assert [each["kind"] for each in made] == [each["kind"] for each in reversed(asked)]
    for each in made:
        assert staff.send("DELETE", f"corrections/{each['id']}/").status_code == 204
    assert staff.all("corrections/") == []
    assert student.get(f"topics/{cells}/")["size"]


def test_a_correction_that_makes_no_sense_says_why(mined_course, staff, home):
    cells = home("cells-0").address
    for asked, cause in (
        ({"kind": "merge", "topic": cells, "into": cells}, "another topic"),
        ({"kind": "hide", "topic": "0" * 12}, "no topic"),
        ({"kind": "pin", "topic": cells, "resource": 10**9}, "no mined resource"),
        ({"kind": "delete"}, "kind"),
    ):
        assert cause in staff.send("POST", "corrections/", asked).json()["detail"]


def test_search_finds_only_what_the_caller_may_see(mined_course, add_lesson, mine, staff, student):
    add_lesson("cells", 7, "The zebrafish is the answer.", published=False)
    mine(mined_course)
    [hit] = staff.all("search/", q="zebrafish")
    assert (hit["resource"]["key"], hit["matches"]) == ("cells-7", ["zebrafish"])
    assert "zebrafish" in hit["snippet"]
    assert student.all("search/", q="zebrafish") == []
    assert len(student.all("search/", q='"demand curve"', page_size=2)) == 5
    found = staff.get("search/?q=zebrafsh&kind=page")
    assert (found["searched"], found["results"]) == ("zebrafish", [hit])
    assert "The+zebrafish+is+the+answer" in hit["url"].partition("near=")[2]
    assert staff.all("search/", q="zebrafsh", as_typed="true") == []
    assert staff.all("search/", q="zebrafish", kind="slides") == []


@pytest.mark.parametrize("mined_between", [False, True])
def test_a_repeated_request_makes_one_correction(mined_course, staff, home, mine, mined_between):
    cells, markets, motion = (home(f"{name}-0").address for name in ("cells", "markets", "motion"))
    first, second = (staff.get(f"keys/cells-{number}")["id"] for number in (0, 1))
    for asked in (
        {"kind": "rename", "topic": markets, "name": "Trade"},
        {"kind": "split", "topic": cells, "resources": [first]},
        {"kind": "pin", "resource": second, "topic": markets},
        {"kind": "ban", "phrase": "tariff"},
        {"kind": "merge", "topic": motion, "into": markets},
        {"kind": "hide", "topic": cells, "unpublish": True},
    ):
        made = staff.send("POST", "corrections/", asked).json()["id"]
        if mined_between:
            mine(mined_course)
        assert staff.send("POST", "corrections/", asked).json()["id"] == made
    assert len(staff.all("corrections/")) == 6
    assert not staff.get("keys/cells-4")["published"]


def test_a_second_step_of_grain_follows_the_worker_or_names_the_first(
    course, add_lesson, staff, mine
):
    for number in range(24):
        add_lesson("cells", number)
    mine(course)
    whole = staff.send("POST", "corrections/", {"kind": "create", "name": "All"}).json()["topic"]
    for resource in course.resources.all():
        staff.send("POST", "corrections/", {"kind": "pin", "resource": resource.pk, "topic": whole})
    mine(course)

    def step(**more):
        asked = {"kind": "regrain", "finer": True, **more}
        return staff.send("POST", "corrections/", asked).json()["id"]

    first = step()
    assert step() == first
    second = step(after=first)
    assert step(after=first) == second != first
    mine(course)
    assert step(after=first) == second
