"""The worst likely assignment for any classifier, by trying every assignment."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product

from graphval.base.arrays import Ints
from graphval.base.parallel import map_jobs
from graphval.bounds.worst_likely.ranking import Ranking
from graphval.classifiers.protocol import Classifier, fit_and_predict
from graphval.network.classes import UNKNOWN
from graphval.network.snapshot import Network

Assignment = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Enumeration:
    network: Network
    classifier: Classifier
    seed: int
    scheduler: str | None = None

    def worst(self, ranking: Ranking, predicted: Ints) -> tuple[int, bool] | None:
        """The most errors of `predicted` under a likely assignment, if there is one, and that this is exact."""
        for errors in range(len(ranking.part), -1, -1):
            assignments = _assignments(predicted[ranking.part].tolist(), errors, len(self.network.classes))
            description = f"Trying the assignments that make {errors} of {len(ranking.part)} predictions wrong"
            shared = (self, ranking, errors)
            if any(map_jobs(_is_likely, shared, assignments, description=description, scheduler=self.scheduler)):
                return errors, True
        return None

    def errors(self, classes: Ints, working: Ints) -> int:
        """The errors on `working` of the classifier, fitted from scratch on all the other `classes`."""
        shown = classes.copy()
        shown[working] = UNKNOWN
        view = self.network._with_codes(shown).view()
        prediction = fit_and_predict(self.classifier, view, self.network.classes, self.seed)
        return int((prediction.codes[working] != classes[working]).sum())


def _assignments(predicted: list[int], errors: int, classes: int) -> Iterator[Assignment]:
    others = [[code for code in range(classes) if code != own] for own in predicted]
    for wrong in combinations(range(len(predicted)), errors):
        yield from product(*(others[at] if at in wrong else [own] for at, own in enumerate(predicted)))


def _is_likely(shared: tuple[Enumeration, Ranking, int], assignment: Assignment) -> bool:
    enumeration, ranking, errors = shared
    classes = enumeration.network.codes.copy()
    classes[ranking.part] = assignment
    missing, left = ranking.needed, len(ranking.working)
    for working, handicap in zip(ranking.working, ranking.handicaps, strict=True):
        if not 0 < missing <= left:
            break
        if errors + handicap <= len(working):
            missing -= bool(enumeration.errors(classes, working) >= errors + handicap)
        left -= 1
    return missing <= 0
