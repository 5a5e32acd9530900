"""Every role against every address and method of the site. A new address must be added here."""

import pytest
from django.contrib import admin
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import get_resolver, reverse

from phrasemine_app.services import api_tokens
from tests.api.examples import peopled_course, sound_requests
from tests.views.filled import client_of, member

ROLES = ("anonymous", "outsider", "learner", "instructor", "admin")
METHODS = ("get", "post", "put", "patch", "delete")
SIGN_IN = "sent to sign in"
REFUSALS = {SIGN_IN, 401, 403, 404, 405}


# Each gives the answers to ROLES, from the answer to those who are let in.
def anyone(ok):
    return (ok,) * 5


def signed_in(ok):
    return SIGN_IN, ok, ok, ok, ok


def creators(ok):
    return SIGN_IN, 403, 403, 403, ok


def members(ok):
    return SIGN_IN, 404, ok, ok, ok


def learners(ok):
    return SIGN_IN, 404, ok, 403, 403


def staff(ok):
    return SIGN_IN, 404, 403, ok, ok


def staff_who_create(ok):
    return SIGN_IN, 404, 403, 403, ok


def page(who, get=200, **others):
    """A method that is not named is answered as GET is."""
    return {method: who(others.get(method, get)) for method in METHODS}


def only(**answers):
    """Any other method is refused before anyone is asked who they are."""
    return dict.fromkeys(METHODS, anyone(405)) | answers


def action(who):
    return only(post=who(302))


def endpoint(who=members, **answers):
    rows = dict.fromkeys(METHODS, who(405)) | answers
    return {method: (401, *row[1:]) for method, row in rows.items()}


def each(names, answers):
    return dict.fromkeys(names.split(), answers)


# A page is posted an empty form, and an endpoint a sound request.
SITE = {
    "login": page(anyone, patch=405, delete=405),
    "logout": only(post=anyone(SIGN_IN)),
    **each("password_change admin_password_change", page(signed_in, patch=405, delete=405)),
}
PAGES = {
    **each("courses tokens", page(signed_in)),
    "new_course": page(creators),
    "health": only(get=anyone(200)),
    **each("course outline topic glossary term concepts concept concept_entry", page(members)),
    **each("resources resource original search suggestions", page(members)),
    **each("picture thumbnail media track", page(members)),
    **each("drawn_cover drawn_page drawn_marks", page(members)),
    **each("dashboard people corrections editor progress work embedding add edit", page(staff)),
    **each("move merge split upload_original revisions revision revision_file", page(staff)),
    **each("delete upload review organise", page(staff, post=302)),
    **each("publish unpublish share revise retry upload_retry upload_discard", action(staff)),
    **each("editor_change rename hide ban regrain undo view_as unenrol", action(staff)),
    **each("course_settings course_delete", page(staff)),
    "lms_change": action(staff),
    "lms_progress": page(staff),
    "copy": page(staff_who_create),
    "interests": page(members),
    "own_data": page(learners),
    "erase": page(learners, post=302),
    **each("change_interests pick_topics follow mark", action(learners)),
    **each("groups group ungrouped attention logs team_sets", page(staff)),
    **each("groups_download teams_download", page(staff)),
    "teams_send": page(staff, post=302),
    "team_set": page(staff, post=302),
    "xapi": only(post=(401, *staff(200)[1:]), put=(401, *staff(400)[1:])),
    # The site's own sign-in opens nothing here: only a launch does.
    **each("lti_login lti_cookie_check lti_launch lti_register", page(anyone, 403)),
    **each("lti_course lti_choose lti_earlier lti_people", page(anyone, 403)),
    "lti_keys": only(get=anyone(200)),
}
API = {
    **each("browser asset schema", only(get=anyone(200))),
    "not_found": page(anyone, 404),
    "courses": endpoint(signed_in, get=signed_in(200), post=creators(201)),
    "course": endpoint(get=members(200), patch=staff(200), delete=staff(204)),
    "members": endpoint(get=staff(200), post=staff(200)),
    "resources": endpoint(get=members(200), post=staff(201)),
    "resource": endpoint(get=members(200), patch=staff(200), delete=staff(204)),
    "resource_by_key": endpoint(get=members(200), put=staff(200), delete=staff(204)),
    **each("resource_text resource_file resource_topics related", endpoint(get=members(200))),
    **each("resource_html resource_picture", endpoint(get=members(200))),
    **each("topics topic topic_resources search", endpoint(get=members(200))),
    **each("outline section_resources lms_links", endpoint(get=members(200))),
    **each("glossary term key_terms definition", endpoint(get=members(200))),
    **each("concepts concept concept_resources", endpoint(get=members(200))),
    **each("revisions revision_file", endpoint(get=staff(200))),
    "revision": endpoint(delete=staff(204)),
    "restore": endpoint(post=staff(200)),
    "lms_sync": endpoint(get=staff(200), post=staff(202)),
    "retry": endpoint(post=staff(202)),
    "uploads": endpoint(get=staff(200), post=staff(202)),
    **each("corrections team_sets teams", endpoint(get=staff(200), post=staff(201))),
    "upload": endpoint(get=staff(200), delete=staff(204)),
    "team_set": endpoint(get=staff(200), patch=staff(200), delete=staff(204)),
    "team": endpoint(patch=staff(200), delete=staff(204)),
    **each("report_progress report_stopped", endpoint(get=staff(200))),
    **each("report_overlooked report_searches", endpoint(get=staff(200))),
    **each("member correction", endpoint(delete=staff(204))),
    **each("status learners groups group_learners teamless", endpoint(get=staff(200))),
    "activity": endpoint(post=staff(200)),
    "team_moves": endpoint(post=staff(204)),
    "profile": endpoint(learners, get=learners(200), patch=learners(200), delete=learners(204)),
    **each("profile_data profile_suggestions", endpoint(learners, get=learners(200))),
    "profile_activity": endpoint(learners, post=learners(204)),
    "profile_topic": endpoint(learners, put=learners(200)),
    **each("profile_interests profile_topics", endpoint(learners, post=learners(200))),
    "profile_interest": endpoint(learners, delete=learners(204)),
}
MATRIX = {
    **SITE,
    **{f"phrasemine:{name}": answers for name, answers in PAGES.items()},
    **{f"phrasemine:api:{name}": answers for name, answers in API.items()},
}


def routes(resolver=None, namespaces=(), gaps=()):
    """Each pattern but the admin's, by its full name, with the names of the gaps in its address."""
    for route in (resolver or get_resolver()).url_patterns:
        inner = (*gaps, *route.pattern.regex.groupindex)
        if not hasattr(route, "url_patterns"):
            yield ":".join([*namespaces, str(route.name)]), inner
        elif route.namespace != "admin":
            yield from routes(route, (*namespaces, *filter(None, [route.namespace])), inner)


def requests(it, user):
    """Each pattern's name with each method, and the keyword arguments for a test client."""
    sound = {(f"phrasemine:api:{n}", method): request for n, method, request in sound_requests(it)}
    sound["phrasemine:xapi", "post"] = {
        "path": reverse("phrasemine:xapi", args=[it.course.slug]),
        "data": "[]",
        "content_type": "application/json",
        # Only a token opens it.
        "headers": {"Authorization": f"Bearer {api_tokens.issue(user, 'Tests')}"} if user else {},
    }
    sound["phrasemine:xapi", "put"] = sound["phrasemine:xapi", "post"]
    paths = {name: request["path"] for (name, _), request in sound.items()}
    paths["phrasemine:api:not_found"] = "/api/v1/nothing/"
    values = {"slug": it.course.slug, "address": it.forces.address}
    values |= {"secret": "wrong", "ticket": "wrong"}
    rows = {"original": it.book, "undo": it.correction}
    rows |= each("upload_retry upload_discard upload_original", it.upload)
    rows |= {"track": it.captions} | each("thumbnail media", it.photo)
    rows |= each("drawn_cover drawn_page drawn_marks", it.paper)
    rows |= each("revision revision_file", it.revision)
    rows |= each("team_set teams_download teams_send", it.team_set)
    for name, gaps in routes():
        values["number"] = (it.group if name == "phrasemine:group" else it.force).number
        values["name"] = it.picture.name if name == "phrasemine:picture" else "swagger-ui.css"
        values["name"] = "force" if name == "phrasemine:term" else values["name"]
        values["pk"] = rows.get(name.rpartition(":")[2], it.friction).pk
        path = paths.get(name) or reverse(name, kwargs={gap: values[gap] for gap in gaps})
        yield from ((name, m, sound.get((name, m), {"path": path})) for m in METHODS)


def user_as(it, role):
    return {
        "outsider": member(it.course, "otto", None),
        "learner": it.learner,
        "instructor": it.instructor,
        "admin": member(it.course, "root", None, is_superuser=True, is_staff=True),
    }.get(role)


def client_as(user):
    return client_of(user) if user else Client()


def answer(client, method, request):
    """The outcome, and whether more was written than a token's last use. It is rolled back."""
    cookies = client.cookies.output(header="", sep=";", attrs=[])
    with transaction.atomic(), CaptureQueriesContext(connection) as queries:
        response = getattr(client, method)(**request)
        statements = [query["sql"] for query in queries if "app_token" not in query["sql"]]
        wrote = any(sql.startswith(("INSERT", "UPDATE", "DELETE")) for sql in statements)
        transaction.set_rollback(True)
    client.cookies.clear()
    client.cookies.load(cookies)
    to_sign_in = "/login/" in response.get("Location", "")
    return SIGN_IN if to_sign_in else response.status_code, wrote


def test_the_matrix_holds_every_address_and_no_other():
    assert {name for name, _ in routes()} == MATRIX.keys()


@pytest.mark.parametrize("role", ROLES)
def test_each_role_gets_exactly_what_it_should(db, settings, role):
    settings.PHRASEMINE = settings.PHRASEMINE | {"API_RATE": None}
    it = peopled_course()
    user = user_as(it, role)
    client, wrong = client_as(user), []
    for name, method, request in requests(it, user):
        expected = MATRIX[name][method][ROLES.index(role)]
        got, wrote = answer(client, method, request)
        if got != expected:
            wrong.append(f"{method} {name}: {got}, not {expected}")
        if wrote and got in REFUSALS and name != "logout":
            wrong.append(f"{method} {name}: refused, but only after a write")
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize("role", ["learner", "instructor"])
def test_a_get_writes_nothing(db, settings, role):
    """Not even for a learner who has no row yet, as with a host's own rules of access."""
    settings.PHRASEMINE = settings.PHRASEMINE | {"API_RATE": None}
    it = peopled_course()
    user = user_as(it, role)
    client, asked = client_as(user), list(requests(it, user))
    it.course.learners.filter(user=it.learner).delete()
    client.get(reverse("phrasemine:lti_keys"))  # the site's key is made when it is first asked for
    gets = ((name, request) for name, method, request in asked if method == "get")
    assert [name for name, request in gets if answer(client, "get", request)[1]] == []


@pytest.mark.parametrize("role", ROLES)
def test_the_admin_is_for_admins(db, role):
    client = client_as(user_as(peopled_course(), role))
    for model in admin.site._registry:
        path = reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")
        assert answer(client, "get", {"path": path})[0] == (200 if role == "admin" else SIGN_IN)


def test_django_s_staff_flag_opens_no_course(db):
    it = peopled_course()
    user = member(it.course, "otto", None, is_staff=True)
    client = client_of(user)
    for name, method, request in requests(it, user):
        if MATRIX[name][method][ROLES.index("outsider")] == 404:
            assert answer(client, method, request) == (404, False), name
