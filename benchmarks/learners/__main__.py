"""Learners' groups: under a syllabus, against k-means, as a forecast, and for speed.

    uv run --group benchmarks python -m benchmarks.learners CORPUS [--only PART]

CORPUS is as `benchmarks.corpus` reads it, with a `book` on each line. The syllabus is the first
book. All runs in a throwaway database, on words alone and through the same
services as `phrasemine_activity`.
"""

import argparse
import json
import os
import tempfile
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import fmean, median

import django

SCRATCH = tempfile.TemporaryDirectory(prefix="phrasemine-learners-")
os.environ |= {"PHRASEMINE_DATA_DIR": SCRATCH.name, "CELERY_BROKER_URL": ""}
os.environ["DATABASE_URL"] = f"sqlite:///{SCRATCH.name}/db.sqlite3"
os.environ.setdefault("DJANGO_SETTINGS_MODULE", "elearning_site.settings")
django.setup()

import numpy as np  # noqa: E402
from django.contrib.auth import get_user_model  # noqa: E402
from django.core.management import call_command  # noqa: E402
from sklearn.cluster import KMeans  # noqa: E402
from sklearn.feature_extraction.text import TfidfVectorizer  # noqa: E402

from benchmarks import corpus as corpora  # noqa: E402
from benchmarks.baselines import grouped  # noqa: E402
from benchmarks.learners import terms  # noqa: E402
from benchmarks.learners.browsing import Plan, foreseen, halved, simulate  # noqa: E402
from benchmarks.measures import f_measure  # noqa: E402
from benchmarks.stopwatch import timed  # noqa: E402
from phrasemine_app.models import Course, Resource  # noqa: E402
from phrasemine_app.services import courses, work  # noqa: E402
from phrasemine_app.services.access import viewer_for  # noqa: E402
from phrasemine_app.services.learners import schedule, visits  # noqa: E402
from phrasemine_app.services.reports.report import Report  # noqa: E402

KNOWN_INTERESTS = [
    Plan(200, 6, "book"),
    Plan(1000, 6, "book"),
    Plan(1000, 6, "book", skewed=True),
    Plan(600, 12, "three chapters"),
    Plan(600, 12, "three chapters", skewed=True),
    Plan(150, 8, "chapter"),
    Plan(600, 12, "chapter"),
    Plan(1000, 30, "chapter", skewed=True),
]
SPARSE = [
    Plan(1200, interests, width, skewed=True, median=4)
    for interests, width in ((6, "book"), (30, "three chapters"), (80, "chapter"))
]
SEEDS = (2, 3, 4)
TERM_SEEDS, FORECAST_SEEDS = range(100, 120), range(10, 16)
START = datetime(2024, 1, 1, tzinfo=UTC)


def load(corpus):
    path = Path(SCRATCH.name, "course.jsonl")
    records = (
        {"id": at, "title": each.title, each.format: each.body}
        for at, each in enumerate(corpus.documents)
    )
    path.write_text("\n".join(map(json.dumps, records)))
    call_command("migrate", verbosity=0)
    call_command("phrasemine_import", path, course="course", publish=True, wait=True, verbosity=0)
    return Course.objects.get()


def daily(histories):
    return [list(enumerate(clicks)) for clicks in histories]


def import_class(course, histories):
    """A new class, whose clicks are each a day and a document. Returns the seconds it took."""
    course.learners.all().delete()
    course.groups.all().delete()
    schedule.start_afresh(course.pk)
    path = Path(SCRATCH.name, "activity.csv")
    lines = (
        f"{learner},{document},{(START + timedelta(days=day)).isoformat()}\n"
        for learner, clicks in enumerate(histories)
        for day, document in clicks
    )
    path.write_text("learner,resource,time\n" + "".join(lines))
    options = {"course": "course", "wait": True, "verbosity": 0}
    return timed(lambda: call_command("phrasemine_activity", path, **options)).cpu


def our_groups(course, histories):
    """Each learner's finest group. One who is in none is a group alone."""
    import_class(course, histories)
    found = dict(course.learners.values_list("key", "group"))
    return [found.get(str(at)) or -at - 1 for at in range(len(histories))]


def tf_idf(corpus):
    """Rows with the same dot products as the documents' TF-IDF, which k-means takes far faster."""
    texts = [f"{each.title} {each.text or each.body}" for each in corpus.documents]
    rows = TfidfVectorizer(stop_words="english", sublinear_tf=True, min_df=2).fit_transform(texts)
    values, vectors = np.linalg.eigh((rows @ rows.T).toarray())
    return (vectors * np.sqrt(values.clip(0))).astype(np.float32)


def k_means(vectors, histories, k):
    rows = np.array([vectors[list(set(clicks))].sum(axis=0) for clicks in histories])
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    return KMeans(k, n_init=10, random_state=0).fit_predict(rows).tolist()


def syllabus(course, corpus):
    chapters = defaultdict(list)
    for document, (book, chapter) in enumerate(corpus.classes):
        if book == corpus.classes[0][0]:
            chapters[chapter].append(document)
    taught = {str(document) for chapter in chapters.values() for document in chapter}
    others = [pk for pk, key in course.resources.values_list("pk", "key") if key not in taught]
    Resource.objects.filter(pk__in=others).unpublish()

    def run(term, seed):
        students = terms.teach(list(chapters.values()), term, seed)
        found = grouped(our_groups(course, [each.clicks for each in students]))
        return students, [some for some in found if len(some) > 1]

    print("| Class with no interests | Runs with no group |\n|---|---|")
    for term in terms.WITHOUT_INTERESTS:
        clean = sum(not run(term, seed)[1] for seed in TERM_SEEDS)
        print(f"| {term.name} | {clean} of {len(TERM_SEEDS)} |", flush=True)
    print("\n| Class with interests | F-measure |\n|---|---|")
    for term in terms.WITH_INTERESTS:
        score = fmean(terms.found_well(*run(term, seed)) for seed in TERM_SEEDS[:5])
        print(f"| {term.name} | {score:.2f} |", flush=True)


def quality(course, corpus):
    vectors = tf_idf(corpus)
    print("| Class | Groups | Ours | k-means |\n|---|---|---|---|")
    for plan in KNOWN_INTERESTS:
        runs = []
        for seed in SEEDS:
            readers = simulate(corpus, plan, seed)
            groups = our_groups(course, daily(reader.clicks for reader in readers))
            scored = [at for at, reader in enumerate(readers) if len(reader.clicks) >= 5]
            truth = [readers[at].interest for at in scored]
            peer = k_means(vectors, [readers[at].clicks for at in scored], plan.interests)
            scores = (f_measure(truth, grouped(g)) for g in ([groups[at] for at in scored], peer))
            runs.append((course.groups.filter(children=None).count(), *scores))
        count, ours, peer = map(fmean, zip(*runs, strict=True))
        print(f"| {plan} | {count:.0f} | {ours:.2f} | {peer:.2f} |", flush=True)


def forecast(course, corpus):
    vectors = tf_idf(corpus)
    print("| Class | Groups | Ours | k-means, best k | One group |\n|---|---|---|---|---|")
    for plan in SPARSE:
        runs = []
        for seed in FORECAST_SEEDS:
            earlier, later = halved(simulate(corpus, plan, seed))
            ours = foreseen(our_groups(course, daily(earlier)), earlier, later)
            peer = max(foreseen(k_means(vectors, earlier, k), earlier, later) for k in (6, 25, 50))
            one = foreseen([0] * len(earlier), earlier, later)
            runs.append((course.groups.filter(children=None).count(), ours, peer, one))
        count, ours, peer, one = map(fmean, zip(*runs, strict=True))
        print(f"| {plan} | {count:.0f} | {ours:.3f} | {peer:.3f} | {one:.3f} |", flush=True)


def speed(course, corpus):
    def report():
        found = Report(viewer_for(users["teacher"], course))
        return found.stopped(), found.overlooked_resources

    users = {name: get_user_model().objects.create(username=name) for name in ("me", "teacher")}
    courses.enrol(course, ["teacher"], "instructor")
    courses.enrol(course, ["me"])
    me, some = viewer_for(users["me"], course), course.resources.values_list("pk", flat=True)[:50]
    print(
        "| Learners | Events | Import and group | Regroup | Batches come every | A view | Report |"
    )
    print("|---|---|---|---|---|---|---|")
    for learners in (1000, 10_000):
        readers = simulate(corpus, Plan(learners, 40, "three chapters"), SEEDS[0], clicks=50)
        whole = import_class(course, daily(reader.clicks for reader in readers))
        schedule.start_afresh(course.pk)
        regroup = timed(lambda: work.group(course)).cpu
        wait = Course.objects.get().grouping.next_batch - datetime.now(UTC)
        view = median(timed(lambda pk=pk: visits.note(me, pk)).cpu for pk in some)
        print(
            f"| {learners:,} | {50 * learners:,} | {whole:.1f} s | {regroup:.1f} s "
            f"| {wait.total_seconds():.0f} s | {1000 * view:.1f} ms | {timed(report).cpu:.1f} s |",
            flush=True,
        )


def main():
    # The syllabus comes last, since it withdraws the other books.
    parts = {"quality": quality, "forecast": forecast, "speed": speed, "syllabus": syllabus}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--only", choices=parts)
    arguments = parser.parse_args()
    corpus = corpora.read(arguments.corpus, seed=None)
    course = load(corpus)
    for name in [arguments.only] if arguments.only else parts:
        parts[name](course, corpus)
        print()


if __name__ == "__main__":
    main()
