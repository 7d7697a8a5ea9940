"""The worst likely assignment for the neighbour vote, by branch and bound.

For each number of errors, from the most down, the search asks whether some likely assignment makes exactly that many.
The number it is working on is therefore always a valid bound, wherever it stops.
Proof that no likely assignment is pruned: docs/appendix/guarantees.md#the-search.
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
    """Look below `prefixes` for a likely assignment with `errors` errors: (found, steps, the prefixes left).

    A prefix gives classes to the first few unknowns. A term is proved right if it is right however the others are
    assigned. Counting every other term as wrong gives each split the most errors that it could make below the prefix.
    A split is alive while those would outrank the real split, so with too few alive, nothing below is likely.
    At full depth no unknown is left, every term is settled, and the splits alive are exactly those that outrank it.
    """
    predicted, most_errors, splits, truths, known_scores, voter_starts, voters, weights, reader_starts, readers = terms
    size, classes = len(predicted), known_scores.shape[1]
    stack = np.empty((len(prefixes) + size * classes + 1, size), dtype=np.int16)
    top = len(prefixes)
    stack[:top] = prefixes

    spare = most_errors - errors - handicaps  # by split: how many more terms may be proved right while it stays alive
    alive = (spare >= 0).sum()
    right = np.zeros(len(splits), dtype=np.bool_)  # by term
    trail = np.empty(len(splits), dtype=np.int64)  # the terms proved right, in order
    proved_by = np.zeros(size + 1, dtype=np.int64)  # by depth: the trail's length
    wrong_by = np.zeros(size + 1, dtype=np.int64)  # by depth: the real split's errors
    assigned = np.empty(size, dtype=np.int16)
    scores = np.empty(classes, dtype=np.int64)
    worth = np.empty(classes, dtype=np.bool_)
    depth = steps = 0

    while top and steps < allowance:
        # 1. Take the next prefix, and take back what was proved since it parted from the last one.
        top -= 1
        steps += size
        shared = 0
        while shared < depth and assigned[shared] == stack[top, shared]:
            shared += 1
        for at in range(proved_by[shared], proved_by[depth]):
            right[trail[at]] = False
            spare[splits[trail[at]]] += 1
            alive += spare[splits[trail[at]]] == 0
        depth = shared

        # 2. Assign its other classes in turn. Only a term that reads an unknown can be proved right by its class.
        while depth < size and stack[top, depth] != _FREE:
            assigned[depth], proved = stack[top, depth], proved_by[depth]
            steps += reader_starts[depth + 1] - reader_starts[depth]
            for reader in range(reader_starts[depth], reader_starts[depth + 1]):
                term = readers[reader]
                split, truth = splits[term], truths[term]
                own_unknown = -1 - truth  # negative if the node's class is known
                if spare[split] < 0 or right[term] or own_unknown > depth:
                    continue
                truth = truth if own_unknown < 0 else assigned[own_unknown]
                undecided_votes = 0
                for code in range(classes):
                    scores[code] = known_scores[term, code]
                for at in range(voter_starts[term], voter_starts[term + 1]):
                    if voters[at] <= depth:
                        scores[assigned[voters[at]]] += weights[at]
                    else:
                        undecided_votes += weights[at]
                could_overtake = 0
                for code in range(classes):
                    could_overtake += code != truth and scores[code] + undecided_votes > scores[truth]
                steps += classes + voter_starts[term + 1] - voter_starts[term]
                if not could_overtake:
                    right[term], trail[proved] = True, term
                    proved += 1
                    alive -= spare[split] == 0
                    spare[split] -= 1
            proved_by[depth + 1] = proved
            wrong_by[depth + 1] = wrong_by[depth] + (assigned[depth] != predicted[depth])
            depth += 1

        # 3. Prune, or stop at a likely assignment.
        if alive < needed:
            continue
        if depth == size:
            return True, steps, stack[:0]

        # 4. Branch on each class of the next unknown that still lets the real split make exactly `errors` errors.
        worth[:] = True
        errors_to_come, unknowns_after = errors - wrong_by[depth], size - depth - 1
        if classes > 2 and errors_to_come > 0:
            steps += _drop_dominated(terms, assigned, depth, spare, right, worth)
        for code in range(classes):
            if worth[code] and 0 <= errors_to_come - (code != predicted[depth]) <= unknowns_after:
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
