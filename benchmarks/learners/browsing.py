"""Simulate learners who browse a labelled corpus by their interests, with no syllabus."""

import random
from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import fmean
from typing import Literal, NamedTuple

from benchmarks.corpus import Corpus

STRAY, TWO_INTERESTS, FIRST_OF_TWO = 0.3, 0.25, 0.65


class Reader(NamedTuple):
    interest: int
    """Their only one, or the first of two."""
    clicks: list[int]
    """Documents, in order, with repeats."""


@dataclass(frozen=True)
class Plan:
    learners: int
    interests: int
    width: Literal["chapter", "three chapters", "book"]
    skewed: bool = False
    """Interests and resources are popular by Zipf's law, and not evenly."""
    median: float = 3
    """Clicks by one learner, which are log-normal."""

    def __str__(self) -> str:
        skew = ", skewed" * self.skewed
        return f"{self.learners:,} learners, {self.interests} × {self.width}{skew}"


def simulate(corpus: Corpus, plan: Plan, seed: int, clicks: int = 0) -> list[Reader]:
    """Simulate a class. Each learner makes `clicks` clicks, if that is given."""
    chance = random.Random(seed)
    pools = [pool for pool in _pools(corpus, plan) if len(pool) >= 4]
    interests = chance.sample(pools, min(plan.interests, len(pools)))
    anything = chance.sample(range(len(corpus.documents)), len(corpus.documents))
    zipf = [1 / rank for rank in range(1, len(anything) + 1)]

    def pick(items):
        return chance.choices(items, zipf[: len(items)])[0] if plan.skewed else chance.choice(items)

    readers = []
    for _ in range(plan.learners):
        first = second = pick(range(len(interests)))
        if chance.random() < TWO_INTERESTS and len(interests) > 1:
            second = pick([other for other in range(len(interests)) if other != first])
        sources = chance.choices(
            [anything, interests[first], interests[second]],
            [STRAY, (1 - STRAY) * FIRST_OF_TWO, (1 - STRAY) * (1 - FIRST_OF_TWO)],
            k=clicks or max(1, round(plan.median * chance.lognormvariate(0, 0.9))),
        )
        readers.append(Reader(first, [pick(source) for source in sources]))
    return readers


def halved(readers: list[Reader]) -> tuple[list[list[int]], list[list[int]]]:
    """Return the earlier and the later half of the documents of each who opened three or more."""
    histories = (list(dict.fromkeys(each.clicks)) for each in readers)
    long = [history for history in histories if len(history) > 2]
    return [h[: -(len(h) // 2)] for h in long], [h[-(len(h) // 2) :] for h in long]


def foreseen(groups, earlier, later):
    """The share of what learners open later that is in their group's ten favourites new to them."""
    opened = defaultdict(Counter)
    for group, clicks in zip(groups, earlier, strict=True):
        opened[group].update(clicks)
    ranked = {group: [each for each, _ in tally.most_common()] for group, tally in opened.items()}
    return fmean(
        len(set([each for each in ranked[group] if each not in past][:10]) & set(rest)) / len(rest)
        for group, past, rest in zip(groups, earlier, later, strict=True)
    )


def _pools(corpus: Corpus, plan: Plan) -> list[list[int]]:
    numbers = {name: at for at, name in enumerate(sorted(set(corpus.classes)))}
    pools = defaultdict(list)
    for document, (book, chapter) in enumerate(corpus.classes):
        number = numbers[book, chapter]
        pools[
            book, {"chapter": number, "three chapters": number // 3, "book": 0}[plan.width]
        ].append(document)
    return list(pools.values())
