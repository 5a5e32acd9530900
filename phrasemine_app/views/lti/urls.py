"""The URLs under `lti/`."""

from django.urls import path, re_path

from phrasemine_app.views.lti import launching, pages
from phrasemine_app.views.lti.embedding import embedded

urlpatterns = [
    path("login/", launching.login, name="lti_login"),
    path("login/check/", launching.cookie_check, name="lti_cookie_check"),
    path("launch/", launching.launch, name="lti_launch"),
    path("keys/", launching.key_set, name="lti_keys"),
    path("register/<slug:secret>/", launching.register, name="lti_register"),
    path("courses/<slug:slug>/embed/<str:ticket>/", embedded(pages.choose), name="lti_choose"),
    path("courses/<slug:slug>/people/", embedded(pages.people), name="lti_people"),
    path("courses/<slug:slug>/earlier/", embedded(pages.earlier), name="lti_earlier"),
    re_path(r"^courses/(?P<slug>[-a-zA-Z0-9_]+)/", embedded(), name="lti_course"),
]
