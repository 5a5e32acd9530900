"""What the LMS tells of its people reaches their rows as learners."""

from phrasemine_app.formats.activity.events import Person
from phrasemine_app.models import Learner
from phrasemine_app.services.learners import roster
from testkit.lms import LTI

KNOWN = {"email": "Ada@example.edu", LTI + "custom": {"username": "ab12"}}


def described():
    return list(Learner.objects.values_list("name", "username", "email"))


def test_a_learner_has_the_lms_s_user_name_and_never_the_made_up_one(lms, it, client):
    lms.launch(client)
    assert described() == [("Ada Byron", "", "")]
    lms.launch(client, KNOWN | {"name": "Ada King"})
    assert described() == [("Ada King", "ab12", "Ada@example.edu")]


def test_a_learner_who_opted_out_is_not_described_again(lms, it, client):
    lms.launch(client)
    Learner.objects.update(opted_out=True, name="")
    lms.launch(client, KNOWN)
    assert described() == [("", "", "")]


def test_activity_under_the_lms_s_names_is_theirs_whenever_it_arrives(lms, it, client):
    [early] = roster.learners_of(it.course, [Person.known_as("ab12")]).values()
    lms.launch(client, KNOWN)
    [late] = roster.learners_of(it.course, [Person.known_as("ada@example.edu")]).values()
    assert early == late == Learner.objects.get(user__phrasemine_identity__subject="ada")
