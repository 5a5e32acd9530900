"""The app's URLs. A host includes them under any prefix."""

from django.urls import URLPattern, URLResolver, include, path
from django.views.decorators.http import require_http_methods

from phrasemine_app.api.activity import Statements
from phrasemine_app.views import (
    api_tokens,
    concepts,
    courses,
    glossary,
    health,
    home,
    outline,
    resources,
    search,
    topics,
)
from phrasemine_app.views.learners import attention, groups, interests, logs, teams
from phrasemine_app.views.reading import files, pages
from phrasemine_app.views.staff import (
    corrections,
    dashboard,
    editing,
    editor,
    lms,
    organise,
    review,
    revisions,
    uploads,
)

app_name = "phrasemine"

in_course: list[URLPattern | URLResolver] = [
    path("", home.course, name="course"),
    path("topics/<slug:address>/", topics.topic, name="topic"),
    path("outline/", outline.outline, name="outline"),
    path("glossary/", glossary.glossary, name="glossary"),
    path("glossary/<str:name>/", glossary.term, name="term"),
    path("concepts/", concepts.concepts, name="concepts"),
    path("concepts/<int:number>/", concepts.concept, name="concept"),
    path("concepts/<int:number>/entry/", concepts.concept, {"entry": True}, name="concept_entry"),
    path("resources/", resources.resources, name="resources"),
    path("resources/<int:pk>/", resources.resource, name="resource"),
    path("resources/<int:pk>/original/", resources.original, name="original"),
    path("resources/<int:pk>/pictures/<slug:name>/", files.picture, name="picture"),
    path("resources/<int:pk>/thumbnail/", files.thumbnail, name="thumbnail"),
    path("resources/<int:pk>/media/", files.media, name="media"),
    path("resources/<int:pk>/track/", files.track, name="track"),
    path("resources/<int:pk>/pages/cover/", pages.thumbnail, name="drawn_cover"),
    path("resources/<int:pk>/pages/<int:number>/", pages.page, name="drawn_page"),
    path("resources/<int:pk>/pages/<int:number>/marks/", pages.marks, name="drawn_marks"),
    path("search/", search.search, name="search"),
    path("search/suggestions/", search.suggestions, name="suggestions"),
    # For staff.
    path("upload/", uploads.upload, name="upload"),
    path("upload/<int:pk>/retry/", uploads.retry, name="upload_retry"),
    path("upload/<int:pk>/discard/", uploads.discard, name="upload_discard"),
    path("upload/<int:pk>/original/", uploads.original, name="upload_original"),
    path("review/", review.review, name="review"),
    path("resources/add/", editing.add, name="add"),
    path("resources/<int:pk>/edit/", editing.edit, name="edit"),
    path("resources/<int:pk>/publish/", editing.publish, name="publish"),
    path("resources/<int:pk>/unpublish/", editing.unpublish, name="unpublish"),
    path("resources/<int:pk>/share/", editing.share, name="share"),
    path("resources/<int:pk>/revisions/", revisions.history, name="revisions"),
    path("resources/<int:pk>/revise/", revisions.act, name="revise"),
    path("revisions/<int:pk>/", revisions.revision, name="revision"),
    path("revisions/<int:pk>/file/", revisions.original, name="revision_file"),
    path("resources/<int:pk>/retry/", editing.retry, name="retry"),
    path("resources/<int:pk>/delete/", editing.delete, name="delete"),
    path("resources/<int:pk>/move/", corrections.move, name="move"),
    path("resources/<int:pk>/progress/", dashboard.progress, name="progress"),
    path("topics/<slug:address>/rename/", corrections.rename, name="rename"),
    path("topics/<slug:address>/hide/", corrections.hide, name="hide"),
    path("topics/<slug:address>/merge/", corrections.merge, name="merge"),
    path("topics/<slug:address>/split/", corrections.split, name="split"),
    path("edit-topics/", editor.editor, name="editor"),
    path("edit-topics/change/", editor.change, name="editor_change"),
    path("corrections/", corrections.corrections, name="corrections"),
    path("corrections/ban/", corrections.ban, name="ban"),
    path("corrections/regrain/", corrections.regrain, name="regrain"),
    path("corrections/<int:pk>/undo/", corrections.undo, name="undo"),
    path("dashboard/", dashboard.dashboard, name="dashboard"),
    path("organise/", organise.organise, name="organise"),
    path("progress/", dashboard.progress, name="progress"),
    path("progress/work/", dashboard.work, name="work"),
    path("progress/search/", dashboard.embedding, name="embedding"),
    path("lms/", lms.change, name="lms_change"),
    path("lms/progress/", lms.progress, name="lms_progress"),
    path("view-as/", dashboard.view_as, name="view_as"),
    path("people/", courses.people, name="people"),
    path("people/remove/", courses.remove_person, name="unenrol"),
    path("copy/", courses.copy, name="copy"),
    path("settings/", courses.settings, name="course_settings"),
    path("delete/", courses.delete, name="course_delete"),
]

of_learners = [
    path("interests/", interests.interests, name="interests"),
    path("interests/change/", interests.change, name="change_interests"),
    path("interests/pick/", interests.pick, name="pick_topics"),
    path("interests/data/", interests.data, name="own_data"),
    path("interests/erase/", interests.erase, name="erase"),
    path("topics/<slug:address>/follow/", interests.follow, name="follow"),
    path("resources/<int:pk>/mark/", interests.mark, name="mark"),
    # For staff.
    path("groups/", groups.groups, name="groups"),
    path("groups/<int:number>/", groups.group, name="group"),
    path("groups/none/", groups.ungrouped, name="ungrouped"),
    path("groups/attention/", attention.attention, name="attention"),
    path("groups/download/", teams.download, name="groups_download"),
    path("logs/", logs.logs, name="logs"),
    path("teams/", teams.team_sets, name="team_sets"),
    path("teams/<int:pk>/", teams.team_set, name="team_set"),
    path("teams/<int:pk>/send/", lms.send_teams, name="teams_send"),
    path("teams/<int:pk>/download/", teams.download, name="teams_download"),
    path(
        "xapi/statements", require_http_methods(["POST", "PUT"])(Statements.as_view()), name="xapi"
    ),
]

urlpatterns: list[URLPattern | URLResolver] = [
    path("", courses.courses, name="courses"),
    path("new-course/", courses.new_course, name="new_course"),
    path("tokens/", api_tokens.tokens, name="tokens"),
    path("api/v1/", include("phrasemine_app.api.urls")),
    path("courses/<slug:slug>/", include([*in_course, *of_learners])),
    path("health/", health.health, name="health"),
    path("lti/", include("phrasemine_app.views.lti.urls")),
]
