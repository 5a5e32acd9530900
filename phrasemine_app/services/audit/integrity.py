"""Compare what is derived in a course with its resources. Work that is still owed is no fault."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from django.db import transaction
from django.db.models import Q

from phrasemine_app.blocks import Block
from phrasemine_app.engine.contract import codec
from phrasemine_app.engine.pipeline import Engine, Entry, Update
from phrasemine_app.engine.search.segments import INDEX_STAMP, Contents
from phrasemine_app.engine.text.analysis import analyse
from phrasemine_app.models import (
    Citation,
    Course,
    GroupingState,
    IndexLeaf,
    IndexSegment,
    MiningState,
    Overlap,
    Resource,
)
from phrasemine_app.models.resources import upload_storage
from phrasemine_app.services.audit import groups
from phrasemine_app.services.audit.faults import Fault, differing, fault_in
from phrasemine_app.services.jobs import queue
from phrasemine_app.services.mining import engines
from phrasemine_app.services.texts import store
from phrasemine_app.services.topics import phrases, tree

logger = logging.getLogger(__name__)

_TRIAL_TITLE, _TRIAL_TEXT = "Ocean tides", "The moon raises ocean tides twice a day."


def faults(course: Course) -> list[Fault]:
    """List a course's faults. They are confirmed under its lock, as a write can look like one."""
    if not _found(course):
        return []
    with transaction.atomic():
        if not MiningState.lock(course.pk):
            return []
        GroupingState.objects.select_for_update().filter(course=course).first()
        return _found(course)


def _found(course: Course) -> list[Fault]:
    audit = _Audit(course)
    checks = (audit.texts, audit.placements, audit.tree, audit.words, audit.index, audit.mined)
    return [fault for check in checks for fault in check()] + list(groups.faults(course))


class _Audit:
    def __init__(self, course: Course) -> None:
        self.course, self.resources = course, course.resources.all()
        self.state = MiningState.objects.filter(course=course).first() or MiningState()
        self.upgraded = self.state.stamp != engines.current_stamp()
        # Before the queue, since a new resource takes no lock and must not be seen without its row.
        self.versions = dict(self.resources.values_list("pk", "version"))
        self.owed = set(
            course.pending.filter(job__in=queue.URGENT).values_list("resource_id", flat=True)
        )
        self.settled = self.versions.keys() - self.owed
        self.sound = self.settled - self._ids(state=Resource.State.FAILED)
        self.live = course.topics.filter(retired=False)
        self.addresses = dict(course.topics.values_list("pk", "address"))
        self.homes = dict(course.placements.values_list("pk", "topic__number"))

    def texts(self) -> Iterator[Fault]:
        files = self.resources.exclude(file="").values_list("pk", "file")
        lost = (pk for pk, name in files if not upload_storage().exists(name))
        yield from fault_in("Resources whose file is missing from storage", lost)
        unread = self.sound.intersection(store.unsound(self.course))
        yield from fault_in("Resources whose stored text is missing, old or damaged", unread)
        stuck = self.settled & self._ids(state=Resource.State.PENDING)
        yield from fault_in("Resources that are pending with no work queued", stuck)

    def placements(self) -> Iterator[Fault]:
        due = self.sound & self._ids(published=True, text__analysis__isnull=False)
        yield from fault_in("Published resources that are not placed", due - self.homes.keys())
        shown = {
            *self.homes,
            *self._ids(overlaps__isnull=False),
            *self._ids(mentions__isnull=False),
        }
        yield from fault_in("Resources that are placed but withdrawn", shown & self.settled - due)
        astray = self.course.placements.filter(topic__retired=True).values_list("pk", flat=True)
        yield from fault_in("Resources whose home is a retired topic", astray)

    def tree(self) -> Iterator[Fault]:
        orphans = self.live.filter(parent__retired=True).values_list("address", flat=True)
        yield from fault_in("Topics below a retired topic", orphans)
        miscounted = tree.outdated_tallies(self.course.pk, self.addresses)
        yield from self._topics(
            "Topics with a wrong count or path", (row[-1] for row in miscounted)
        )

    def words(self) -> Iterator[Fault]:
        """Check that every shown phrase has public sources, which must hold whatever is pending."""
        public = self._ids(published=True, restricted=False)
        wordings = phrases.load_wordings(self.addresses)
        leaking = (
            pk
            for pk, wording in wordings.items()
            for phrase in wording.phrases
            if phrase.text and not (phrase.sources and public.issuperset(phrase.sources))
        )
        yield from self._topics("Topics with words from no resource that learners see", leaking)
        terms = list(self.course.terms.values_list("number", "text", "sources"))
        leaking = (n for n, text, ids in terms if text and not (ids and public.issuperset(ids)))
        yield from fault_in("Terms from no resource that learners see", leaking)

        cited = Citation.objects.filter(topic__course=self.course)
        used = ((pk, source) for pk, wording in wordings.items() for source in wording.sources)
        wrong = differing(used, cited.values_list("topic", "resource_id"))
        yield from self._topics("Topics that do not cite their sources", wrong)
        cited = Citation.objects.filter(term__course=self.course)
        used = ((number, source) for number, _, sources in terms for source in sources)
        wrong = differing(used, cited.values_list("term__number", "resource_id"))
        yield from fault_in("Terms that do not cite their sources", wrong)

        text_of = {number: text for number, text, _ in terms}
        mislabelled = (
            number
            for number, heads, label in self.course.concepts.values_list("number", "heads", "label")
            if label != phrases.concept_label(map(text_of.get, heads))
        )
        yield from fault_in("Concepts whose label is not made of their terms", mislabelled)

    def index(self) -> Iterator[Fault]:
        indexed: Counter[tuple[int, int]] = Counter()
        segments = IndexSegment.objects.filter(course=self.course)
        if self.upgraded and segments.exclude(stamp=INDEX_STAMP).exists():
            return
        segments = segments.filter(stamp=INDEX_STAMP)
        leaves = Counter(IndexLeaf.objects.filter(segment__in=segments).values_list("segment"))
        for pk, data in segments.values_list("pk", "contents"):
            contents = store.unpacked(data, Contents)
            if contents and len(contents.first_terms) == leaves[(pk,)]:
                indexed.update(contents.entries())
        unfound = (pk for pk in self.sound if indexed[pk, self.versions[pk]] != 1)
        yield from fault_in("Resources that the search index does not hold exactly once", unfound)

    def mined(self) -> Iterator[Fault]:
        """Check the stored engine and, once no work is owed, compare the rows with it."""
        if self.state.error:
            yield Fault(self.state.error)
        elif not (self.upgraded or queue.holds(self.course.pk, queue.Job.REBUILD)):
            if (engine := engines.store.restore(self.state)) is None:
                yield Fault("The stored engine is damaged")
                return
            restricted = self._ids(restricted=True).intersection(engine.resources)
            yield from fault_in(
                "Resources that the engine is wrong to hold as restricted or as open",
                (restricted ^ engine.restricted) & self.settled,
            )
            if not self.owed:
                unapplied = self.course.corrections.filter(Q(mined=False) | Q(undone=True))
                yield from fault_in(
                    "Corrections with no work queued", unapplied.values_list("pk", flat=True)
                )
                yield from self._against(engine)
            yield from self._trial_save(engine)

    def _trial_save(self, engine: Engine) -> Iterator[Fault]:
        """Add one resource and remove another, in a copy of the engine that is then dropped."""
        trial = Entry(analyse(_TRIAL_TITLE, [Block(_TRIAL_TEXT)], self.state.language))
        held = sorted(engine.resources)
        in_force = [each.instruction for each in self.course.corrections.filter(mined=True)]
        update = Update({max(held, default=0) + 1: trial}, held[:1], in_force, engine.course_title)
        try:
            engine.update(update)
            codec.dump(engine)
        except Exception:
            logger.exception("A trial save failed in course %s", self.course.pk)
            yield Fault("The stored engine cannot take a save")

    def _against(self, engine: Engine) -> Iterator[Fault]:
        held = engine.report.resources
        also = defaultdict(set)
        overlaps = Overlap.objects.filter(resource__course=self.course)
        for pk, number in overlaps.values_list("resource", "topic__number"):
            also[pk].add(number)
        moved = (
            pk
            for pk in {*held, *self.homes}
            if (self.homes.get(pk, 0), also[pk])
            != ((held[pk].home, set(held[pk].also)) if pk in held else (None, set()))
        )
        yield from fault_in("Resources that are not where the engine has them", moved)

        rows = self.live.values_list("number", "parent__number", "name", "hidden")
        wrong = differing(
            ((number, tuple(rest)) for number, *rest in rows),
            ((n, (t.parent, t.name, t.hidden)) for n, t in engine.report.topics.items()),
        )
        addresses = dict(self.course.topics.values_list("number", "address"))
        named = (addresses.get(number, number) for number in wrong)
        yield from fault_in("Topics that are not as the engine has them", named)

        wrong = differing(
            self.course.concepts.values_list("number", "parent__number"),
            ((number, state.parent) for number, state in engine.concepts.reported.items()),
        )
        yield from fault_in("Concepts that are not as the engine has them", wrong)

    def _ids(self, **conditions: object) -> set[int]:
        return set(self.resources.filter(**conditions).values_list("pk", flat=True))

    def _topics(self, what: str, ids: Iterable[int]) -> Iterator[Fault]:
        return fault_in(what, (self.addresses.get(pk, pk) for pk in ids))
