"""The worst likely assignment for the neighbour vote, by branch and bound.

For each number of errors, from the most down, the search asks whether some likely assignment makes exactly that many.
The number it is working on is therefore always a valid bound, wherever it stops.
"""

from functools import partial

import numpy as np

from graphval.base.arrays import Ints, Mask
from graphval.base.compiled import in_threads, kernel
from graphval.base.progress import stage
from graphval.bounds.worst_likely.ranking import Ranking
from graphval.bounds.worst_likely.vote_terms import Terms, vote_terms
from graphval.classifiers.vote import vote_weights
from graphval.network.snapshot import Network

# Work is counted in steps and dealt out in fixed shares, so that neither cores nor clocks can change a result.
_SHARES = 8
_FIRST_STEPS = 200_000
_STEPS_PER_SHARE = 3_000_000
_FREE = -1
_RIGHT, _WRONG = 1, -1


class VoteSearch:
    def __init__(self, network: Network, seed: int, budget: int) -> None:
        """`budget` is the steps that one search may take."""
        self.view, self.weights, self.seed, self.budget = network.view(), vote_weights(network.links), seed, budget
        self.steps = 0  # taken by all searches so far

    def worst(self, ranking: Ranking, predicted: Ints) -> tuple[int, bool] | None:
        """The most errors of `predicted` under a likely assignment, if any, and whether the search finished."""
        terms = vote_terms(self.view, self.weights, ranking, predicted, self.seed)
        size, limit = len(ranking.part), self.steps + self.budget
        with stage(f"Searching the assignments of {size} nodes", self.budget) as advance:
            for errors in range(size, -1, -1):
                explore = partial(_explore, terms, ranking.handicaps, ranking.needed, errors)
                prefixes, allowance = np.full((1, size), _FREE, dtype=np.int16), _FIRST_STEPS
                while len(prefixes):
                    if self.steps >= limit:
                        return errors, False
                    shares = [prefixes[at::_SHARES].copy() for at in range(min(_SHARES, len(prefixes)))]
                    found, steps, left = zip(*in_threads(partial(explore, allowance), shares), strict=True)
                    self.steps += sum(steps)
                    advance(sum(steps))
                    if any(found):
                        return errors, True
                    prefixes, allowance = np.concatenate(left), _STEPS_PER_SHARE
        return None


@kernel
def _explore(
    terms: Terms, handicaps: Ints, needed: int, errors: int, allowance: int, prefixes: Ints
) -> tuple[bool, int, Ints]:
    """Look below `prefixes` for a likely assignment with `errors` errors: (found, steps, the prefixes left)."""
    predicted, most_errors, splits, truths, known_scores, voter_starts, voters, weights, reader_starts, readers = terms
    size, classes = len(predicted), known_scores.shape[1]
    stack = np.empty((len(prefixes) + size * classes + 1, size), dtype=np.int16)
    top = len(prefixes)
    stack[:top] = prefixes

    # A split is alive while it would outrank the real one if every term not yet shown to be right were wrong.
    spare = most_errors - errors - handicaps
    alive = (spare >= 0).sum()
    right = np.zeros(len(splits), dtype=np.bool_)
    trail = np.empty(len(splits), dtype=np.int64)  # the terms shown to be right, in order
    shown_by = np.zeros(size + 1, dtype=np.int64)  # by depth: the trail's length
    wrong_by = np.zeros(size + 1, dtype=np.int64)  # by depth: the real split's errors
    assigned = np.empty(size, dtype=np.int16)
    scores = np.empty(classes, dtype=np.int64)
    worth = np.empty(classes, dtype=np.bool_)
    depth = steps = 0

    while top and steps < allowance:
        top -= 1
        steps += size
        shared = 0
        while shared < depth and assigned[shared] == stack[top, shared]:
            shared += 1
        for at in range(shown_by[shared], shown_by[depth]):
            right[trail[at]] = False
            spare[splits[trail[at]]] += 1
            alive += spare[splits[trail[at]]] == 0
        depth = shared

        while depth < size and stack[top, depth] != _FREE:
            assigned[depth], shown = stack[top, depth], shown_by[depth]
            steps += reader_starts[depth + 1] - reader_starts[depth]
            for reader in range(reader_starts[depth], reader_starts[depth + 1]):
                term = readers[reader]
                split, truth = splits[term], truths[term]
                if spare[split] < 0 or right[term] or -1 - truth > depth:
                    continue
                truth = truth if truth >= 0 else assigned[-1 - truth]
                swing = 0
                for code in range(classes):
                    scores[code] = known_scores[term, code]
                for at in range(voter_starts[term], voter_starts[term + 1]):
                    if voters[at] <= depth:
                        scores[assigned[voters[at]]] += weights[at]
                    else:
                        swing += weights[at]
                rivals = 0
                for code in range(classes):
                    rivals += code != truth and scores[code] + swing > scores[truth]
                steps += classes + voter_starts[term + 1] - voter_starts[term]
                if not rivals:
                    right[term], trail[shown] = True, term
                    shown += 1
                    alive -= spare[split] == 0
                    spare[split] -= 1
            shown_by[depth + 1] = shown
            wrong_by[depth + 1] = wrong_by[depth] + (assigned[depth] != predicted[depth])
            depth += 1

        if alive < needed:
            continue
        if depth == size:
            return True, steps, stack[:0]
        worth[:] = True
        if classes > 2 and errors > wrong_by[depth]:
            steps += _drop_dominated(terms, assigned, depth, spare, right, worth)
        for code in range(classes):
            if worth[code] and 0 <= errors - wrong_by[depth] - (code != predicted[depth]) < size - depth:
                for at in range(size):
                    stack[top, at] = assigned[at] if at < depth else _FREE
                stack[top, depth] = code
                top += 1
    return False, steps, stack[:top]


@kernel
def _drop_dominated(terms: Terms, assigned: Ints, unknown: int, spare: Ints, right: Mask, worth: Mask) -> int:
    """Clear `worth` for wrong classes of the next unknown that another wrong class beats. Returns the steps taken.

    To the real split all wrong classes are alike. So class a beats b if every open term is certainly wrong under a,
    or certainly right under b.
    """
    predicted, _, splits, truths, known_scores, voter_starts, voters, weights, reader_starts, readers = terms
    classes, steps = len(worth), 0
    beats = np.ones((classes, classes), dtype=np.bool_)
    scores, verdicts = np.empty(classes, dtype=np.int64), np.empty(classes, dtype=np.int64)
    for term in readers[reader_starts[unknown] : reader_starts[unknown + 1]]:
        if spare[splits[term]] < 0 or right[term]:
            continue
        judge, own, swing = -1 - truths[term], 0, 0
        if judge > unknown:
            return steps
        for code in range(classes):
            scores[code] = known_scores[term, code]
        for at in range(voter_starts[term], voter_starts[term + 1]):
            if voters[at] < unknown:
                scores[assigned[voters[at]]] += weights[at]
            elif voters[at] == unknown:
                own = weights[at]
            else:
                swing += weights[at]
        for code in range(classes):
            truth = truths[term] if judge < 0 else code if judge == unknown else assigned[judge]
            scores[code] += own
            rival = -1
            for other in range(classes):
                if other != truth:
                    rival = max(rival, scores[other])
            verdicts[code] = _RIGHT if scores[truth] > rival + swing else _WRONG if rival > scores[truth] + swing else 0
            scores[code] -= own
        for a in range(classes):
            for b in range(classes):
                beats[a, b] &= verdicts[a] == _WRONG or verdicts[b] == _RIGHT
        steps += classes * classes
    for b in range(classes):
        for a in range(classes):
            if worth[a] and beats[a, b] and a != b and a != predicted[unknown] and b != predicted[unknown]:
                worth[b] = False
    return steps + classes * classes
