"""Takes a class for a mixture, in which each learner has one cluster as their interest, or none."""

import numpy as np

from phrasemine_app.engine.structures.arrays import Bools, Floats, Ints

_BY_CHANCE = 0.01
"""How often a class with no interests may be given one."""
_TOGETHER = 20.0
"""The odds from which several clusters prove together that a class has interests."""
_FALSE_SHARE = 0.1
"""In a class that has interests, the share of those found that may be false."""
_MOST_FROM_ONE = 5.0
"""In nats: what one learner can say for an interest, however much they have read."""
_STRONG = 3.0
_ROUNDS = 30


class Mixture:
    """The share of the class that has each cluster for its interest, fitted by EM."""

    def __init__(self, log_ratios: Floats) -> None:
        """`log_ratios` is (learners, clusters), each against having no interest."""
        self._log_ratios, self.clusters = log_ratios, np.arange(log_ratios.shape[1])
        logs = np.pad(log_ratios, [(0, 0), (0, 1)])  # the last column is for no interest
        best = logs.max(axis=1, keepdims=True)
        self._likelihoods = np.exp((logs - best).clip(-60))
        self._fit()
        self.log_likelihood = float(best.sum() + np.log(self._likelihoods @ self._shares).sum())

    def rivals(self, count: int) -> list[tuple[int, int]]:
        """List the pairs of clusters that most often suit the same learners."""
        above = self._log_ratios - np.median(self._log_ratios, axis=1, keepdims=True)
        above = above.clip(0, _STRONG)
        above -= above.mean(axis=0)
        together = np.triu(above.T @ above, 1)
        best = np.argsort(-together, axis=None, kind="stable")[:count].tolist()
        return [divmod(at, len(together)) for at in best if together.flat[at] > 0]

    def scores(self) -> Floats:
        """Return what the log-likelihood loses when each cluster's learners have no interest."""
        likelihoods, shares = self._likelihoods, self._shares
        whole = (likelihoods @ shares)[:, None]
        without = whole - shares[:-1] * (likelihoods[:, :-1] - likelihoods[:, -1:])
        return np.asarray(-np.log((without / whole).clip(np.exp(-_MOST_FROM_ONE))).sum(axis=0))

    def keep_proven(self, margin: float, least: float = 0) -> bool:
        """Drop the clusters that chance could give, and return whether any is left.

        The best must beat, by `margin`, both `least` and what chance gives the best of so many. In
        a small class no one cluster may, so several can add up what each has beyond the cost of
        seeking it. Given either proof, clusters pass by Benjamini and Hochberg's step-up rule, in
        which the k-th needs a likelihood ratio k times smaller.
        """
        scores = self.scores()
        order = np.argsort(-scores, kind="stable")
        seeking = np.log(self._log_ratios.shape[1])
        best = margin + max(least, seeking - np.log(_BY_CHANCE))
        together = (scores - margin - max(least, seeking)).clip(0).sum()
        is_proven = (scores >= best).any() or together >= np.log(_TOGETHER)
        needed = best - np.log(_FALSE_SHARE / _BY_CHANCE * np.arange(1, len(order) + 1))
        passed = np.flatnonzero((scores[order] >= needed) & is_proven)
        self.keep(order[: passed.max(initial=-1) + 1])
        return len(self.clusters) > 0

    def keep(self, kept: Ints) -> None:
        """Drop all but these of `clusters`, given by their places there."""
        self.clusters, self._likelihoods = self.clusters[kept], self._likelihoods[:, [*kept, -1]]
        self._fit()

    def likeliest(self, possible: Bools) -> Ints:
        """Return each learner's cluster, or -1. `possible` is (learners, clusters)."""
        odds = self._likelihoods * self._shares
        odds[:, :-1] *= possible[:, self.clusters]
        return np.asarray(np.append(self.clusters, -1)[odds.argmax(axis=1)])

    def _fit(self) -> None:
        """Fit the shares, as if there were one more learner, who has no interest."""
        count = len(self.clusters)
        shares = np.append(np.full(count, 1 / max(1, count)), 1) / 2
        for _ in range(_ROUNDS):
            shares *= (1 / (self._likelihoods @ shares)) @ self._likelihoods
            shares[-1] += 1
            shares /= shares.sum()
        self._shares = shares
