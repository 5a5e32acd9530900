"""The API's URLs, version 1."""

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, JsonResponse
from django.urls import URLPattern, path, re_path
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt

from phrasemine_app.api import (
    activity,
    browser,
    concepts,
    corrections,
    courses,
    lms,
    openapi,
    outline,
    resources,
    revisions,
    search,
    topics,
    uploads,
)
from phrasemine_app.api.endpoint import Endpoint
from phrasemine_app.api.learners import groups, profiles, reports

app_name = "api"


@login_not_required
@csrf_exempt
def not_found(request: HttpRequest) -> JsonResponse:
    """Answer an unknown URL in JSON, and not with a redirect that would lose what was posted."""
    detail = _("The API has no such address. Check its ids, and the slash at its end.")
    return JsonResponse({"detail": detail}, status=404)


def in_course(route: str, view: type[Endpoint], name: str) -> URLPattern:
    return path(f"courses/<slug:slug>/{route}", view.as_view(), name=name)


endpoints = [
    path("courses/", courses.Courses.as_view(), name="courses"),
    in_course("", courses.OneCourse, "course"),
    in_course("status/", courses.CourseStatus, "status"),
    in_course("members/", courses.Members, "members"),
    in_course("members/<int:id>/", courses.OneMember, "member"),
    in_course("resources/", resources.Resources, "resources"),
    in_course("resources/<int:id>/", resources.OneResource, "resource"),
    in_course("resources/<int:id>/text/", resources.Text, "resource_text"),
    in_course("resources/<int:id>/html/", resources.Html, "resource_html"),
    in_course("resources/<int:id>/pictures/<slug:name>/", resources.Picture, "resource_picture"),
    in_course("resources/<int:id>/file/", resources.Original, "resource_file"),
    in_course("resources/<int:id>/topics/", resources.ResourceTopics, "resource_topics"),
    in_course("resources/<int:id>/related/", resources.RelatedResources, "related"),
    in_course("resources/<int:id>/retry/", resources.Retry, "retry"),
    in_course("resources/<int:id>/revisions/", revisions.Revisions, "revisions"),
    in_course("revisions/<int:id>/", revisions.OneRevision, "revision"),
    in_course("revisions/<int:id>/file/", revisions.RevisionFile, "revision_file"),
    in_course("revisions/<int:id>/restore/", revisions.Restore, "restore"),
    in_course("keys/<path:key>", resources.ResourceByKey, "resource_by_key"),
    in_course("uploads/", uploads.Uploads, "uploads"),
    in_course("uploads/<int:id>/", uploads.OneUpload, "upload"),
    in_course("outline/", outline.Sections, "outline"),
    in_course("lms-sync/", lms.Sync, "lms_sync"),
    in_course("lms-links/", outline.LmsLinks, "lms_links"),
    in_course("outline/<slug:id>/resources/", outline.SectionResources, "section_resources"),
    in_course("topics/", topics.Topics, "topics"),
    in_course("topics/<slug:id>/", topics.OneTopic, "topic"),
    in_course("topics/<slug:id>/resources/", topics.TopicResources, "topic_resources"),
    in_course("corrections/", corrections.Corrections, "corrections"),
    in_course("corrections/<int:id>/", corrections.OneCorrection, "correction"),
    in_course("definition/", concepts.Defining, "definition"),
    in_course("glossary/", concepts.Glossary, "glossary"),
    in_course("glossary/<str:id>/", concepts.OneTerm, "term"),
    in_course("resources/<int:id>/terms/", concepts.KeyTerms, "key_terms"),
    in_course("concepts/", concepts.Concepts, "concepts"),
    in_course("concepts/<int:id>/", concepts.OneConcept, "concept"),
    in_course("concepts/<int:id>/resources/", concepts.ConceptResources, "concept_resources"),
    in_course("search/", search.Search, "search"),
    in_course("activity/", activity.Activity, "activity"),
    in_course("profile/", profiles.OwnProfile, "profile"),
    in_course("profile/data/", profiles.OwnData, "profile_data"),
    in_course("profile/activity/", profiles.OwnActivity, "profile_activity"),
    in_course("profile/topics/", profiles.OwnPicks, "profile_topics"),
    in_course("profile/topics/<slug:id>/", profiles.OwnStance, "profile_topic"),
    in_course("profile/interests/", profiles.OwnInterests, "profile_interests"),
    in_course("profile/interests/<int:id>/", profiles.OneOwnInterest, "profile_interest"),
    in_course("profile/suggestions/", profiles.OwnSuggestions, "profile_suggestions"),
    in_course("learners/", groups.Learners, "learners"),
    in_course("groups/", groups.Groups, "groups"),
    in_course("groups/<int:id>/learners/", groups.GroupLearners, "group_learners"),
    in_course("report/progress/", reports.Progress, "report_progress"),
    in_course("report/stopped/", reports.Stopped, "report_stopped"),
    in_course("report/overlooked/", reports.Neglected, "report_overlooked"),
    in_course("report/searches/", reports.Searches, "report_searches"),
    in_course("team-sets/", groups.TeamSets, "team_sets"),
    in_course("team-sets/<int:id>/", groups.OneTeamSet, "team_set"),
    in_course("team-sets/<int:id>/teams/", groups.Teams, "teams"),
    in_course("team-sets/<int:id>/teams/<int:number>/", groups.OneTeam, "team"),
    in_course("team-sets/<int:id>/unassigned/", groups.Teamless, "teamless"),
    in_course("team-sets/<int:id>/moves/", groups.Moves, "team_moves"),
]

urlpatterns = [
    path("", browser.page, name="browser"),
    path("assets/<str:name>", browser.asset, name="asset"),
    path("openapi.json", openapi.view(endpoints), name="schema"),
    *endpoints,
    re_path("", not_found, name="not_found"),
]
