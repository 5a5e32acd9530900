import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from phrasemine_app.models import Resource
from tests.views.filled import address, client_of, filled_course

CATALOGUE = b"id,title,text,published\na,Tides,On tides.,yes\nb,Answers,All of them.,no\n"


@pytest.fixture
def staff(instructor):
    return client_of(instructor)


@pytest.fixture
def send(staff, course, mine):
    def sent(files, **fields):
        chosen = [SimpleUploadedFile(*file) for file in files.items()]
        staff.post(address("upload", course), {"files": chosen, **fields})
        mine(course)
        return staff.get(address("upload", course)).text

    return sent


def published():
    return set(Resource.objects.filter(published=True).values_list("key", flat=True))


def test_the_plain_form_takes_several_files_and_says_why_one_failed(send):
    page = send({"<b>tides.txt": b"On tides.", "empty.md": b"", "cut.zip": b"PK\x03\x04"})
    assert "&lt;b&gt;tides.txt" in page
    assert "The file is empty" in page
    assert "damaged or cut short" in page
    assert "delay:1s" not in page


def test_publishing_all_passes_over_what_is_hidden_or_failed(send, staff, course):
    send({"list.csv": CATALOGUE, "broken.pdf": b"no PDF", "notes.txt": b"On glaciers."})
    review = address("review", course)
    staff.post(f"{review}?source=list.csv", {"action": "publish-all"})
    assert published() == {"a"}
    staff.post(f"{review}?show=hidden", {"action": "publish-all"})
    assert published() == {"a", "notes.txt"}
    staff.post(review, {"action": "publish", "resource": course.resources.get(key="b").pk})
    assert published() == {"a", "b", "notes.txt"}


def test_what_has_gone_is_listed_and_deleted_only_once_confirmed(send, staff, course):
    send({"list.csv": CATALOGUE}, publish="on")
    assert "1 gone from the source" in send({"list.csv": b"id,title,text\nb,Answers,Other.\n"})
    review = address("review", course) + "?show=gone"
    assert "Tides" in staff.get(review).text
    asked = {"action": "delete", "resource": course.resources.get(key="a").pk}
    assert "Delete this resource?" in staff.post(review, asked).text
    assert course.resources.count() == 2
    staff.post(review, asked | {"confirmed": "yes"})
    assert [resource.key for resource in course.resources.all()] == ["b"]


def test_another_courses_resources_cannot_be_ticked(staff, course):
    it = filled_course("other")
    asked = {"action": "delete", "resource": it.friction.pk, "confirmed": "yes"}
    staff.post(address("review", course), asked)
    assert Resource.objects.filter(pk=it.friction.pk).exists()


def test_a_packages_original_is_for_staff_and_is_only_saved(send, staff, course, learner):
    send({"list.csv": CATALOGUE}, publish="on")
    url = address("upload_original", course, course.uploads.get().pk)
    assert client_of(learner).get(url).status_code == 403
    response = staff.get(url)
    assert response.getvalue() == CATALOGUE
    assert response["Content-Disposition"].startswith("attachment")


@pytest.mark.parametrize("name", ["week.zip", "old.doc", "cut-short.pdf"])
def test_a_file_that_cannot_be_read_does_not_replace_a_good_one(send, staff, course, name):
    send({"notes.txt": b"On tides."})
    form = {"file": SimpleUploadedFile(name, b"x")}
    assert "errorlist" in staff.post(address("edit", course, course.resources.get().pk), form).text
    assert course.resources.get().filename == "notes.txt"
