"""Search, from a save to its results."""

import pytest
from django.core.files.base import ContentFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from phrasemine_app import host
from phrasemine_app.models import Course, DeletedEntry, IndexSegment, Placement, Resource
from phrasemine_app.models.bulk import set_rows
from phrasemine_app.services import work
from phrasemine_app.services.access import Policy, Viewer
from phrasemine_app.services.copying import copy_course
from phrasemine_app.services.mining import search_index
from phrasemine_app.services.resources import ingest, reading
from phrasemine_app.services.search import results as service
from phrasemine_app.services.search import search, segments, suggest

SPANISH = "La aceleración de los cuerpos que caen es la misma para todas las masas en el vacío."


def marked(pieces):
    return [piece.text for piece in pieces if piece.matches]


def test_a_title_beats_a_heading_which_beats_a_mention(add, found):
    add(
        {"format": "markdown"},
        Sledges="A sledge slows down on sand because of friction.",
        Slopes="Things slide.\n\n## Friction\n\nA slope may be rough or smooth.",
        Friction="Rough surfaces resist sliding over each other.",
        Orbits="A planet falls around its star.",
    )
    assert found("friction") == ["Friction", "Slopes", "Sledges"]


def test_words_in_a_row_beat_all_the_words_which_beat_some(add, found):
    add(
        Some="The force is a force that is a force.",
        All="The force on the net is small here.",
        Row="The net force on it is small here.",
    )
    assert found("net force") == ["Row", "All", "Some"]


def test_each_resource_is_stemmed_in_its_own_language_and_accents_do_not_matter(add, found):
    add(Fall="Falling bodies are accelerated at the same rate, said Ångström.", Caída=SPANISH)
    assert found("BODY") == found("accelerations") == found("angstrom") == ["Fall"]
    assert found("cuerpo") == found("VACIO") == found("caida") == ["Caída"]
    assert found("aceleraciones") == found("aceleracio\u0301n") == ["Caída"]


def test_a_quoted_phrase_must_stand_whole_within_one_block(add, found):
    add(
        Whole="Newton's laws of motion are three in number.",
        Apart="The motion of the planets follows laws of its own.",
        Blocks="These are the laws\n\nOf motion there is more to say.",
    )
    assert found('"law of motion"') == found("“laws of motion” planets") == ["Whole"]
    assert found('"motion of laws"') == []
    assert len(found('"laws of motion')) == 3


def test_numbers_hyphens_stop_words_and_chinese_are_found(add, found):
    add(
        Hamlet="To be or not to be was asked in 1601.",
        Immunity="The U.S. study of cell-mediated immunity used H₂O.",
        Cells="细胞膜是细胞的边界，控制物质进出细胞。",
    )
    assert found("1601") == found("to be or not to be") == ["Hamlet"]
    assert found("mediated") == found('"cell mediated"') == found("h2o") == ["Immunity"]
    assert found('"US study"') == found("the immunity") == ["Immunity"]
    assert found("细胞膜") == found("物质") == ["Cells"]
    assert found("质物") == []


def test_a_snippet_shows_the_match_and_its_time(add, course):
    talk = "".join(
        f"{n}\n00:0{n}:00,000 --> 00:0{n}:05,000\n{line}\n\n"
        for n, line in enumerate(["Welcome, all. " * 20, "The tides follow the Moon."], 1)
    )
    add({"file": ContentFile(talk.encode(), "talk.srt")}, Tides="")
    [hit] = search(Viewer(course), "tide")
    assert (hit.snippet.place, hit.snippet.text) == ("t=120", "The tides follow the Moon.")
    assert (marked(hit.title), marked(hit.snippet.pieces)) == (["Tides"], ["tides"])


class Granting(Policy):
    def granted(self, user, course):
        return Resource.objects.filter(key="Granted")


def test_results_counts_and_suggestions_hold_only_what_the_viewer_may_see(
    add, found, course, learner, settings
):
    settings.PHRASEMINE = {**settings.PHRASEMINE, "ACCESS_POLICY": f"{__name__}.Granting"}
    text = "The zebrafish larva is clear. A zebrafish larva swims."
    add({"published": False}, Draft=text)
    add({"restricted": True}, Restricted=text, Granted="Zebrafish are striped.")
    add({"course": Course.objects.create(slug="other")}, Other=text)
    assert len(search(Viewer(course), "zebrafish")) == 0
    assert suggest(Viewer(course), "zebra") == suggest(Viewer(course), "draf") == ([], [])
    assert found("zebrafish", user=learner) == ["Granted"]
    assert sorted(found("zebrafish", is_staff=True)) == ["Draft", "Granted", "Restricted"]
    assert "zebrafish larva" in suggest(Viewer(course, is_staff=True), "zebra").phrases


def test_a_learner_gets_results_that_many_drafts_outrank(add, course, monkeypatch):
    monkeypatch.setattr(service, "MOST_RESULTS", 2)
    add({"published": False}, **{f"Tides {n}": "Tides rise." for n in range(9)})
    add(Sea="The sea has tides.", Moon="The Moon makes tides.")
    results = search(Viewer(course), "tides")
    assert (len(results), results.capped) == (2, False)
    results = search(Viewer(course, is_staff=True), "tides")
    assert (len(results), results.capped) == (2, True)


def test_what_is_taken_away_goes_at_once_and_an_edit_is_found_by_its_new_words(
    add, found, course, mine
):
    add(Edited="Tides rise.", Withdrawn="Tides fall.", Deleted="Tides turn.")
    course.resources.filter(key="Edited").update(body="Waves break.")
    course.resources.filter(key="Withdrawn").update(published=False)
    course.resources.filter(key="Deleted").delete()
    assert (found("tides"), found("waves")) == ([], ["Edited"])
    course.resources.update(published=True)
    assert found("tides") == ["Withdrawn"]
    mine(course)
    assert (found("tides"), found("waves")) == (["Withdrawn"], ["Edited"])


def test_saves_one_by_one_leave_few_segments_and_the_scores_of_a_rebuild(add, course, mine):
    for n in range(20):
        add({"published": False}, **{f"Note {n}": f"Tides rise {'and rise ' * n}on day {n}."})
    staff = Viewer(course, is_staff=True)
    before = search(staff, "tides rise").ranked
    assert IndexSegment.objects.count() < search_index.MERGED_AT
    work.rebuild(course)
    mine(course)
    assert IndexSegment.objects.count() == 1
    assert len(before) == 20
    assert search(staff, "tides rise").ranked == before


def test_a_large_segment_is_kept_until_much_of_it_is_out_of_date(
    add, found, course, mine, monkeypatch
):
    monkeypatch.setattr(search_index, "SETTLED", 1)
    add(**{f"Note {n}": f"Tides rise on day {n}." for n in range(9)})
    first = IndexSegment.objects.get()
    course.resources.filter(key="Note 0").update(body="Waves break.")
    mine(course)
    assert IndexSegment.objects.filter(pk=first.pk).exists()
    course.resources.exclude(key__in=["Note 0", "Note 1"]).delete()
    mine(course)
    assert sum(IndexSegment.objects.values_list("resources", flat=True)) == 2
    assert (found("tides"), found("waves")) == (["Note 1"], ["Note 0"])


def test_a_search_outlives_a_merge_that_happens_while_it_runs(
    add, found, course, mine, monkeypatch
):
    add(Sea="The sea has tides.")
    stale = [segments._stored(Viewer(course))]
    work.rebuild(course)
    mine(course)
    fetch = segments._stored
    monkeypatch.setattr(segments, "_stored", lambda v: stale.pop() if stale else fetch(v))
    assert found("tides") == ["Sea"]


def test_a_copied_course_is_searched_with_its_drafts(add, course, mine):
    add({"published": False}, Sea="The sea has tides.")
    copy = copy_course(course, "next", "Next")
    mine(copy)
    [hit] = search(Viewer(copy, is_staff=True), "tides")
    assert hit.resource.course == copy


@pytest.mark.parametrize("typed", ["kin", "KINÉTIC", "kinetic e", "kinetic energy", "energy"])
def test_keyphrases_and_titles_are_suggested_from_their_first_letters(mined_course, typed):
    phrases, resources = suggest(Viewer(mined_course), typed)
    assert "kinetic energy" in map(str.lower, phrases)
    assert [resource.title for resource in resources] == ["Kinetic energy"]


@pytest.mark.parametrize("fields", [{"published": False}, {"restricted": True}])
def test_no_score_tells_of_what_a_learner_may_not_see(add, course, fields):
    add(One="Read about mitosis here.", Two="Read about meiosis here.")
    before = search(Viewer(course), "mitosis meiosis").ranked
    add(fields, Exam="Explain mitosis in a few words of your own.")
    assert search(Viewer(course), "mitosis meiosis").ranked == before


@pytest.mark.parametrize("fate", ["deleted", "rewritten"])
def test_no_score_tells_of_what_a_draft_once_said(add, course, mine, fate):
    add(One="Read about mitosis here.", Two="Read about meiosis here.", Three="Read on.")
    add({"published": False}, Exam="The answer is mitosis.")
    draft = course.resources.filter(key="Exam")
    draft.delete() if fate == "deleted" else draft.update(body="No answer.", published=True)
    mine(course)
    one, two = search(Viewer(course), "mitosis meiosis").ranked
    assert one.score == two.score


def test_a_waiting_edit_is_never_found_by_what_it_took_out(add, found, course):
    add({"file": ContentFile(b"Tides rise.", "kept.txt")}, Kept="")
    add({"file": ContentFile(b"Tides fall.", "old.txt")}, Replaced="")
    add(Typed="Tides turn. Photosynthesis.", Draft="Tides ebb.")
    kept, replaced = (course.resources.get(key=key) for key in ("Kept", "Replaced"))
    kept.title, replaced.file = "Renamed", ContentFile(b"Waves break.", "new.txt")
    for resource in (kept, replaced):
        resource.save()
    course.resources.filter(key="Replaced").update(title="Surf")
    course.resources.filter(key="Typed").update(body="Currents turn.")
    course.resources.filter(key="Draft").update(body="Tides and currents.", published=False)
    assert (found("tides"), found("renamed"), found("surf")) == (["Kept"], ["Kept"], ["Replaced"])
    assert found("kept") == found("photosynthsis") == []
    assert [hit.snippet.text for hit in search(Viewer(course), "turn surf")] == [
        "",
        "Currents turn.",
    ]
    assert found("currents") == ["Typed"]
    while reading.read_batch(course.pk):
        pass
    assert (found("tides"), found("waves")) == (["Kept"], ["Replaced"])


def test_a_search_reads_no_row_of_a_resource_that_does_not_match(add, course):
    add(**{f"Note {n}": f"Tides rise on day {n}." for n in range(30)}, Sea="Waves break.")
    with CaptureQueriesContext(connection) as queries:
        assert len(search(Viewer(course), "waves")[:]) == 1
    with connection.cursor() as cursor:
        for query in (each["sql"] for each in queries if "phrasemine_app_resource" in each["sql"]):
            cursor.execute(query)
            assert len(cursor.fetchall()) <= 1, query


def test_a_deleted_resource_is_forgotten_once_the_index_has_lost_it(add, course, mine):
    add(Sea="The sea has tides.", Moon="The Moon makes tides.")
    course.resources.filter(key="Sea").delete()
    assert DeletedEntry.objects.count() == 1
    work.rebuild(course)
    mine(course)
    assert not DeletedEntry.objects.exists()


def test_a_resource_that_comes_back_under_its_old_id_is_found_by_its_new_words(
    add, found, course, mine
):
    add(Sea="The sea has tides.", Moon="The Moon is far.")
    old_id = course.resources.get(key="Sea").pk
    course.resources.filter(key="Sea").delete()
    back = ingest.add_resource(course, key="Sea", title="Sea", body="Waves break.", published=True)
    assert (back.pk, found("tides")) == (old_id, [])
    mine(course)
    assert (found("tides"), found("waves")) == ([], ["Sea"])


def test_a_question_word_that_lacks_its_apostrophe_is_a_stop_word(add, found):
    add(Sea="The sea has tides.", Why="Who knows what is far, or where and how?")
    assert found("whats tides") == found("wheres the sea") == found("hows the sea") == ["Sea"]


def test_copies_of_a_text_are_one_result(add, course, found):
    text = " ".join(f"The tide of day {n} is {n * 7} inches high." for n in range(30))
    add({"file": ContentFile(text.encode(), "tides.txt")}, Notes="")
    add(Page=text, Sea="The sea has a tide.")
    first, second = search(Viewer(course), "tide inches")
    assert {each.key for each in (first.resource, *first.copies)} == {"Notes", "Page"}
    assert (second.resource.key, list(second.copies)) == ("Sea", [])
    course.resources.filter(pk=first.resource.pk).update(published=False)
    assert found("inches") == [first.copies[0].key]


def test_a_deck_and_its_pdf_are_one_result_even_if_they_differ(add, course, found):
    add(Deck="Tides rise and fall.", Print="Tides are drawn here.")
    deck, printed = rows = [course.resources.filter(key=key) for key in ("Deck", "Print")]
    for own, other in (rows, rows[::-1]):
        Placement.objects.filter(resource__in=own).update(related=[other.get().pk])
    set_rows(Resource, {"file": "a/sea.pptx", "kind": "slides"}, pk=deck.get().pk)
    for file, kind, results in [
        ("sea.pdf", "document", 1),
        ("moon.pdf", "document", 2),
        ("sea.pptx", "slides", 2),
    ]:
        set_rows(Resource, {"file": f"b/{file}", "kind": kind}, pk=printed.get().pk)
        assert len(found("tides")) == results


def test_results_are_narrowed_before_they_are_capped(mined_course, learner, home, monkeypatch):
    monkeypatch.setattr(service, "MOST_RESULTS", 2)
    mined_course.resources.filter(key="cells-4").update(section=["Unit", "Lab"])
    mined_course.resources.filter(key="markets-4").update(kind="slides")

    def found(**how):
        hits = host.search(mined_course, learner, "friction ribosome tariff", **how)
        return [hit.resource.key for hit in hits]

    assert found(section=["Unit"]) == found(section=["Unit", "Lab"]) == ["cells-4"]
    assert found(kind="slides") == ["markets-4"]
    assert [key.partition("-")[0] for key in found(topic=home("motion-0"))] == ["motion"] * 2
    assert found(section=["Lab"]) == found(section=["Unit"], kind="slides") == []
    with pytest.raises(ValueError, match="A kind is one of"):
        found(kind="deck")
