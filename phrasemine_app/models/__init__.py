"""Rows and their constraints."""

from phrasemine_app.models.concepts import Concept, Mention, Term
from phrasemine_app.models.corrections import Correction
from phrasemine_app.models.courses import Course, Membership, Role
from phrasemine_app.models.groups import Group, GroupingPart, GroupingState, Seat, TeamSet
from phrasemine_app.models.learners import Activity, Alias, Interest, Learner
from phrasemine_app.models.lti import (
    CourseLink,
    Deployment,
    Identity,
    Invitation,
    Platform,
    SigningKey,
    SpentNonce,
)
from phrasemine_app.models.mining import (
    Citation,
    Heartbeat,
    LoggedUpdate,
    MiningState,
    Pending,
    SnapshotPart,
    WithheldLabel,
)
from phrasemine_app.models.provenance import Tombstone
from phrasemine_app.models.resources import Resource, ResourceText
from phrasemine_app.models.revisions import Revision
from phrasemine_app.models.search import IndexLeaf, IndexSegment
from phrasemine_app.models.tokens import Token
from phrasemine_app.models.topics import Keyphrase, Overlap, Placement, Topic
from phrasemine_app.models.uploads import Upload

__all__ = [
    "Activity",
    "Alias",
    "Citation",
    "Concept",
    "Correction",
    "Course",
    "CourseLink",
    "Deployment",
    "Group",
    "GroupingPart",
    "GroupingState",
    "Heartbeat",
    "Identity",
    "IndexLeaf",
    "IndexSegment",
    "Interest",
    "Invitation",
    "Keyphrase",
    "Learner",
    "LoggedUpdate",
    "Membership",
    "Mention",
    "MiningState",
    "Overlap",
    "Pending",
    "Placement",
    "Platform",
    "Resource",
    "ResourceText",
    "Revision",
    "Role",
    "Seat",
    "SigningKey",
    "SnapshotPart",
    "SpentNonce",
    "TeamSet",
    "Term",
    "Token",
    "Tombstone",
    "Topic",
    "Upload",
    "WithheldLabel",
]
