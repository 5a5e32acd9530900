from datetime import UTC, date, datetime

import pytest

from phrasemine_app.formats.publication import access, is_unpublished

SHOWING = [
    *("published", "is_published", "isPublished", "ispublished", "Published?", "Published (Y/N)"),
    *("Published yes/no", "visible", "Visible to students", "visibility", "status", "state"),
    *("Lesson status", "workflow_state", "Publication status", "active", "IS_ACTIVE", "public"),
    *("Veröffentlicht", "veroeffentlicht", "Sichtbar", "¿Publicado?", "Estado", "Visível"),
    *("Publié", "Statut", "État", "En ligne", "Is it published?", "Ready to publish", "Zugang"),
]
HIDING = [
    *("draft", "isDraft", "hidden", "Hidden from students", "private", "unlisted", "unpublished"),
    *("restricted", "archived", "Not published", "Do not publish", "staff_only", "Entwurf"),
    *("Nicht veröffentlicht", "Borrador", "Oculto", "Rascunho", "Brouillon", "Masqué", "Caché"),
]
NO = [False, 0, 0.0, "0", "no", "N", "false", "FALSO", "Nein", "não", "non", "FAUX", "off"]
YES = [True, 1, 1.0, "1", "yes", "Y", "TRUE", "x", "Ja", "Sí", "sim", "VERDADEIRO", "oui", "✓"]
CLOSED = [
    *("not published", "Not yet published", "unpublished", "draft", "archived", "private"),
    *("à publier", "to be published", "In review", "staff only", "nicht veröffentlicht"),
    *("no publicado", "borrador", "não publicado", "non publié", "Entwurf", "not available"),
]


@pytest.mark.parametrize("name", SHOWING)
def test_a_name_that_shows_is_read_however_it_and_its_value_are_spelt(name):
    assert [v for v in (*NO, *CLOSED) if not is_unpublished({name: v})] == []
    shown = [*YES, "Published", "public", "publié", "Veröffentlicht", "publicada", "", None]
    assert [v for v in shown if is_unpublished({name: v})] == []


@pytest.mark.parametrize("name", HIDING)
def test_a_name_that_hides_works_the_other_way_round(name):
    assert [v for v in (*YES, "maybe") if not is_unpublished({name: v})] == []
    assert [v for v in (*NO, "", None) if is_unpublished({name: v})] == []


@pytest.mark.parametrize("value", ["maybe", "?", "-", "2", -1, "31/31/2020", {"a": 1}])
def test_a_value_that_is_not_understood_closes(value):
    assert is_unpublished({"published": value})
    assert is_unpublished({"status": value})


def test_fields_about_other_things_close_nothing():
    fields = {
        "state": "Texas",
        "Estado": "Jalisco",
        "Public": "Terminale",
        "Show": "Nature",
        "publisher": "No Starch",
        "Published by": "Anon",
        "Published in": "Nature",
        "Publication": "Nature",
        "Publication date": "Spring 2019",
        "Published": 1859,
        "marital status": "no",
        "title": "Draft",
        "date": "2999-01-01",
        "cache": True,
        "hide_toc": True,
    }
    assert [name for name, value in fields.items() if is_unpublished({name: value})] == []


def pairs(text):
    return [pair.strip().split("=") for pair in text.split(";")]


def test_qualified_and_translated_columns_close():
    closing = pairs("""
        Review status=Draft; Approval status=Pending; moderation_state=unpublished;
        Translation status=Draft; Access level=Staff; Privacy=Private; Privacy=yes;
        privacyStatus=unlisted; Sharing=Private; Audience=Staff only; Audience=All staff;
        Permissions=Teachers only; Share with students=No; For students=No; Students can see=No;
        Verstecken=ja; Verbergen=ja; Escondido=sí; Cacher=oui; Exclude=yes; Staat=Concept;
        Estado=En preparación; Estado=Inédito; Estado=Em elaboração; État=En préparation;
        État=Archivé; Stato=In revisione; Stato=In attesa; Publication=In review; Status=Not final;
        Status=Ready for review; Published=12. März 2999; Access=Not for students
    """)
    assert [pair for pair in closing if not is_unpublished(dict([pair]))] == []


def test_finished_work_empty_markers_and_reading_lists_stay_open():
    ordinary = pairs("""
        Status=Required; Status=Optional; Status=Complete; Status=Final; status=new; status=stable;
        Review status=Approved; Copyright status=Protected; Privacy=No; privacyStatus=public;
        deleted_at=NULL; archived_at=None; Hidden=N/A; Hidden=-; Expires=N/A; Embargo=None;
        Publication=Harvard Business Review; Publication=Private Eye; Access=Internet Archive;
        Access=Students and staff; Open access=No; Available offline=Yes; Audience=Beginners;
        Visibility=Enrolled students; Published=12. März 2019; Published=12 de marzo de 2019;
        Published=n.d.; Students=0; See=The chapter review
    """)
    assert [pair for pair in ordinary if is_unpublished(dict([pair]))] == []


def test_a_longer_name_closes_on_a_plain_no():
    assert is_unpublished({"Visible in the catalogue": "no"})
    assert not is_unpublished({"Visible in the catalogue": "yes"})


def test_any_one_of_several_fields_closes():
    assert is_unpublished({"published": True, "visible": "yes", "status": "archived"})
    assert not is_unpublished({"published": True, "hidden": False, "state": "ready"})


@pytest.mark.parametrize("name", ["published", "publishDate", "available_from", "Hidden until"])
def test_a_date_opens_once_it_has_passed(name):
    assert not is_unpublished({name: date(2001, 2, 3)})
    assert not is_unpublished({name: "03/02/2001"})
    later = datetime(2999, 3, 2, tzinfo=UTC)
    assert access([(name, "03/02/2999")]).at_present() == (True, later, None)


@pytest.mark.parametrize("name", ["expiryDate", "Visible until", "deleted_at"])
def test_a_date_closes_once_it_has_passed(name):
    assert is_unpublished({name: "2001-02-03 10:00 UTC"})
    earlier = datetime(2999, 2, 3, tzinfo=UTC)
    assert access([(name, "03/02/2999")]).at_present() == (False, None, earlier)
