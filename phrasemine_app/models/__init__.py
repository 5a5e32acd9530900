"""The tables and their constraints. Models may import the engine's contract, and no service."""

from phrasemine_app.models.api_tokens import Token
from phrasemine_app.models.concepts import Concept, Definition, FormerConcept, Mention, Term
from phrasemine_app.models.corrections import Correction, FormerLabel, UncorrectedTree
from phrasemine_app.models.courses import Course, Membership, Role
from phrasemine_app.models.groups import Group, GroupingState, TeamMember, TeamSet
from phrasemine_app.models.learners import Activity, Alias, Interest, Learner, SearchTally
from phrasemine_app.models.lti import (
    CourseLink,
    Deployment,
    Fetched,
    Following,
    Identity,
    Invitation,
    Platform,
    SentTeams,
    SigningKey,
    SpentNonce,
)
from phrasemine_app.models.mining import (
    Citation,
    Heartbeat,
    MiningState,
    Pending,
    Reorganisation,
    WithheldLabel,
)
from phrasemine_app.models.provenance import Tombstone
from phrasemine_app.models.renditions import HeldPicture, Illustration, Rendition
from phrasemine_app.models.resources import Resource, ResourceText
from phrasemine_app.models.revisions import Revision
from phrasemine_app.models.search import (
    DeletedEntry,
    EmbeddingLease,
    IndexLeaf,
    IndexSegment,
    PassageVectors,
)
from phrasemine_app.models.sentence_model import SentenceModel
from phrasemine_app.models.topics import Keyphrase, Overlap, Placement, Topic
from phrasemine_app.models.uploads import Upload
from phrasemine_app.models.workers import LoggedUpdate, SnapshotPart
