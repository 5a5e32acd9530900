"""What a launch makes, and for whom."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.contrib.auth.base_user import AbstractBaseUser
from django.db import connection, models
from django.test import Client
from django.test.utils import isolate_apps

from phrasemine_app.lti import accounts
from phrasemine_app.lti.claims import course_role
from phrasemine_app.models import Course, Identity, Membership
from testkit.lms import INSTRUCTOR, LEARNER, LTI, ROLES

ASSISTANT = ROLES + "membership/Instructor#TeachingAssistant"


@pytest.mark.parametrize(
    ("roles", "role"),
    [
        ([LEARNER, ROLES + "institution/person#Instructor"], "learner"),
        ([LEARNER, ROLES + "system/person#Administrator"], "learner"),
        ([LEARNER, ASSISTANT], "learner"),
        ([ROLES + "membership#Mentor"], "observer"),
        ([ROLES + "membership#Member", ROLES + "membership#Manager"], "learner"),
        ([INSTRUCTOR, ASSISTANT], "instructor"),
        ([ASSISTANT], "instructor"),
        ([LEARNER, INSTRUCTOR], "instructor"),
        ([ROLES + "membership#ContentDeveloper"], "instructor"),
        (["Instructor"], "instructor"),
        ([ROLES + "institution/person#Administrator"], None),
        (["https://other.example/membership#Instructor"], None),
    ],
)
def test_only_roles_in_the_course_count(roles, role):
    assert course_role(roles) == role


def test_the_first_launch_makes_the_course_the_user_and_the_role(lms, client):
    home = lms.launch(client).url
    membership = Membership.objects.get()
    user, course = membership.user, membership.course
    assert (course.title, user.get_full_name()) == ("Biology", "Ada Byron")
    assert (home, membership.role) == (f"/lti/courses/{course.slug}/", "learner")
    assert not any([user.is_staff, user.is_superuser, user.has_usable_password()])
    assert client.get(home).status_code == 200


def test_each_launch_brings_the_role_and_name_up_to_date(lms, client):
    for role, name in ((INSTRUCTOR, "Ada Byron"), (LEARNER, "Ada King"), (LEARNER, None)):
        lms.launch(client, {LTI + "roles": [role], "name": name})
        assert Membership.objects.get().role == course_role([role])
    assert Membership.objects.get().user.get_full_name() == "Ada King"


def test_a_local_account_is_never_joined(lms, client, django_user_model):
    local = django_user_model.objects.create_user("ada", "ada@example.edu")
    lms.launch(client, {"email": "ada@example.edu", "preferred_username": "ada"})
    identity = Identity.objects.get()
    assert identity.user != local
    assert (identity.email, identity.username) == (local.email, "ada")
    assert identity.user.email.endswith("@lti.invalid")


def test_ids_for_group_files_are_kept_unless_the_lms_left_them_unfilled(lms, client):
    custom = {"canvas_user_id": 41, "username": "$User.username"}
    lms.launch(client, {LTI + "custom": custom, LTI + "lis": {"person_sourcedid": "S-9"}})
    identity = Identity.objects.get()
    assert (identity.canvas_id, identity.username, identity.sis_id) == ("41", "", "S-9")


def test_a_context_id_means_another_course_in_another_deployment(lms, client):
    lms.platform.any_deployment = True
    lms.platform.save()
    homes = {lms.launch(client, {LTI + "deployment_id": key}).url for key in ("one", "two", "one")}
    assert len(homes) == Course.objects.count() == 2
    assert Identity.objects.count() == 1


def test_long_and_odd_names_fit(lms, client):
    context = {"id": "c", "title": "生物\0" * 300, "label": None}
    home = lms.launch(client, {"name": "é\0" * 400, LTI + "context": context}).url
    assert "生物生物" in client.get(home).text


@pytest.mark.parametrize(
    "flags", [{"is_staff": True}, {"is_superuser": True}, {"is_active": False}]
)
def test_a_launch_opens_no_privileged_or_closed_account(
    lms, client, refusal, django_user_model, flags
):
    home = lms.launch(client).url
    django_user_model.objects.update(**flags)
    assert client.get(home).status_code == 403
    assert "cannot be opened from an LMS" in refusal(lms.launch(client))


@pytest.mark.django_db(transaction=True)
def test_a_class_that_arrives_at_once_makes_one_course(lms):
    def arrive(number):
        try:
            return lms.launch(Client(), {"sub": f"person {number % 3}"}).url
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        assert len(set(pool.map(arrive, range(6)))) == 1
    assert (Course.objects.count(), Membership.objects.count()) == (1, 3)


@isolate_apps("elearning_site")
def test_a_user_model_that_signs_in_by_email_gets_an_address_that_no_one_owns(monkeypatch):
    class Member(AbstractBaseUser):
        email = models.EmailField(unique=True)
        is_active = models.BooleanField(default=False)
        USERNAME_FIELD = "email"

        class Meta:
            app_label = "elearning_site"

    monkeypatch.setattr(accounts, "get_user_model", lambda: Member)
    user = accounts.new_account("lti-1")
    user.clean_fields()
    assert (user.email, accounts.may_be_launched(user)) == ("lti-1@lti.invalid", True)


def test_an_account_that_the_host_cannot_save_is_a_refusal_that_names_the_setting(
    lms, client, refusal, settings
):
    settings.PHRASEMINE = {"LTI_NEW_ACCOUNT": f"{__name__}.same_account"}
    lms.launch(client)
    assert "LTI_NEW_ACCOUNT" in refusal(lms.launch(client, {"sub": "bo"}))


def test_a_name_cut_in_the_middle_of_an_emoji_is_let_in(lms, client, refusal):
    cut = "Ada \ud83d"
    home = lms.launch(client, {"name": cut, LTI + "context": {"id": "c1", "title": cut}}).url
    assert "Ada ?" in client.get(home).text
    assert "not valid LTI" in refusal(lms.launch(client, {"sub": cut}))


def same_account(username):
    return accounts.new_account("guest")


def prefixed_account(username):
    return accounts.new_account(f"guest-{username}")


def test_a_host_can_make_the_accounts_itself(lms, client, settings):
    settings.PHRASEMINE = {"LTI_NEW_ACCOUNT": f"{__name__}.prefixed_account"}
    lms.launch(client)
    assert Identity.objects.get().user.username.startswith("guest-lti-")
