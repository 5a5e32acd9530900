"""The parts of Moodle's answers that the connector reads. Nothing else is kept, or looked at."""

from msgspec import Struct


class Function(Struct):
    name: str


class SiteInfo(Struct):
    sitename: str
    fullname: str
    functions: list[Function]
    downloadfiles: bool = False


class Course(Struct):
    format: str = ""
    lang: str = ""
    visible: bool = True


class Courses(Struct):
    courses: list[Course]


class File(Struct):
    filename: str
    filepath: str | None = None
    fileurl: str | None = None
    filesize: int = 0
    timemodified: int | None = None
    sortorder: int | None = None
    isexternalfile: bool = False
    content: str = ""
    """The title of a book's chapter, or the book's structure as JSON."""


class Module(Struct):
    id: int
    name: str
    modname: str
    instance: int
    contextid: int
    visible: bool
    uservisible: bool
    visibleoncoursepage: bool = True
    availability: str | None = None
    """Given only to an account that may see hidden activities."""
    availabilityinfo: str = ""
    """The conditions that the account fails, in words, less those that the teacher has hidden."""
    description: str = ""
    contents: list[File] = []

    @property
    def key(self) -> str:
        return f"{self.modname}_{self.id}"


class Section(Struct):
    id: int
    section: int
    visible: bool
    uservisible: bool
    summary: str
    summaryformat: int
    modules: list[Module]
    name: str = ""
    availabilityinfo: str = ""
    hiddenbynumsections: bool = False
    component: str | None = None
    itemid: int | None = None


class SectionState(Struct):
    id: int
    rawtitle: str | None
    hasrestrictions: bool
    cmlist: list[int]


class ModuleState(Struct):
    id: int
    accessvisible: bool
    """It is shown, and has no condition that any learner could fail."""


class State(Struct):
    """What the course editor is told. It alone reveals restrictions that the account meets."""

    section: list[SectionState]
    cm: list[ModuleState]


class Settings(Struct):
    """The fields that the backup's reader looks at, in any kind of activity. No password is."""

    intro: str | None = None
    introformat: int | None = None
    content: str | None = None
    contentformat: int | None = None
    activity: str | None = None
    activityformat: int | None = None
    externalurl: str | None = None
    usepassword: bool | None = None
    dependency: int | None = None
    available: int | None = None
    deadline: int | None = None
    timeopen: int | None = None
    timeclose: int | None = None
    allowsubmissionsfromdate: int | None = None
    cutoffdate: int | None = None
    timelimit: int | None = None
    submissionattachments: int | None = None


class Record(Settings):
    """An activity, as the function that lists its kind gives it."""

    id: int = 0
    revision: int = 0
    introfiles: list[File] | None = []
    contentfiles: list[File] = []
    introattachments: list[File] = []
    activityattachments: list[File] = []
    package: list[File] = []
    packageurl: str = ""
    packagesize: int = 0
    reference: str = ""
    sha1hash: str | None = None


class Chapter(Struct):
    href: str = ""
    title: str = ""
    level: int = 0
    hidden: bool = False
    subitems: "list[Chapter]" = []


class Entry(Struct):
    id: int
    concept: str
    definition: str
    definitionformat: int
    teacherentry: bool
    approved: bool
    definitioninlinefiles: list[File] = []


class Entries(Struct):
    count: int
    entries: list[Entry]


class LessonPage(Struct):
    id: int
    prevpageid: int
    qtype: int
    timemodified: int = 0
    title: str = ""
    contents: str = ""
    contentsformat: int = 1


class ListedPage(Struct):
    page: LessonPage


class LessonPages(Struct):
    pages: list[ListedPage]


class Status(Struct):
    cmid: int
    modname: str
    state: int
    timecompleted: int


class Statuses(Struct):
    statuses: list[Status]


class Group(Struct):
    id: int
    name: str
    idnumber: str | None = None
    """None in the list of people, which does not give it."""


class Role(Struct):
    shortname: str


class Participant(Struct):
    id: int
    roles: list[Role] = []
    groups: list[Group] = []


class Members(Struct):
    groupid: int
    userids: list[int]
