"""What `auto` tries, and on how many folds. Sizes alone decide, so that its cost stays near that of a few passes."""

from dataclasses import replace

from graphval.classifiers import estimators
from graphval.classifiers.bp import BeliefPropagation
from graphval.classifiers.features import FOR_BOOSTING, OWN_ATTRIBUTES, FeatureSettings
from graphval.classifiers.learner import Learner
from graphval.classifiers.neighbours import LinkedNeighbours
from graphval.classifiers.protocol import Classifier
from graphval.classifiers.smooth import Smooth
from graphval.classifiers.wvrn import Wvrn
from graphval.network.snapshot import View

FOLDS = 5
_ENOUGH_TESTED = 10_000  # examples, to set a few weights
_ENOUGH_TESTED_IF_LARGE = 4_000  # where each fold takes seconds
_MAX_EXAMPLES = 30_000
_MIN_EXAMPLES_IN_CIRCLES, _MAX_EXAMPLES_IN_CIRCLES = 200, 30_000
_MAX_WORK_TO_ITERATE = 4_000_000
_MAX_WORK_IN_FOLDS = 100_000_000
_MAX_CLASSES_TO_LEARN = 50  # a learner has a coefficient for each pair of classes
_MAX_CLASSES_TO_BOOST = 10
_FEW_PER_CLASS = 500  # examples; boosting on fewer is noisy
_MAX_COEFFICIENTS_FOR_NEWTON = 400  # it takes few steps, each of which costs their square
_MAX_AGGREGATES = 10_000_000
_MIN_EXAMPLES_FOR_FOREST = 600
_FEW_LABELS_A_CLASS, _FEW_LABELS_A_NODE = 50, 0.15
_MAX_NODES_FOR_FOREST = 150_000


def candidates(view: View, examples: int, max_iterations: int, boosted: bool) -> list[Classifier]:
    classes, linked = len(view.classes), view.links.count > 0
    most = min(_MAX_EXAMPLES, 1_000_000 // classes)
    tolerance = Wvrn.tolerance if _work(view) <= _MAX_WORK_IN_FOLDS // FOLDS else 0.05
    wvrn = Wvrn(max_iterations=max_iterations, tolerance=tolerance, centre=False)  # the blend has its own biases
    found: list[Classifier] = [wvrn] if linked else []
    if view.links.crowded:
        return [*found[: not view.links.count_once], *circle_learners(view, examples, boosted)]
    if linked and _work(view) * max(1, classes / 10) <= _MAX_WORK_TO_ITERATE:
        found.append(BeliefPropagation(max_iterations=max_iterations))
    if linked and view.attributes and not is_large(view):
        found.append(Smooth(max_iterations=max_iterations))
    learns = classes <= _MAX_CLASSES_TO_LEARN
    if view.attributes and (not linked or not learns or not is_large(view)):
        found.append(Learner("attributes", estimators.quick_logistic(5.0, examples), OWN_ATTRIBUTES, max_examples=most))
    if linked and learns:
        logistic = estimators.quick_logistic(1.0, min(examples, most))
        if boosted and is_large(view) and _coefficients(view) <= _MAX_COEFFICIENTS_FOR_NEWTON:
            logistic.set_params(solver="newton-cholesky")
        found.append(Learner("logistic", logistic, _features(view), max_examples=most))
    if learns and examples >= _MIN_EXAMPLES_FOR_FOREST and len(view) <= _MAX_NODES_FOR_FOREST:
        boosts = boosted and classes <= _MAX_CLASSES_TO_BOOST
        found.append(_boosted(view, examples, most // 3) if boosts else _forest(view, most // 3))
    return found


def circle_learners(view: View, examples: int, boosted: bool) -> list[Learner]:
    """Their cost hardly grows with the network, so trees stay at any size."""
    classes = len(view.classes)
    most = min(_MAX_EXAMPLES_IN_CIRCLES, 1_000_000 // classes)
    found = [Learner("logistic", estimators.quick_logistic(1.0, min(examples, most)), max_examples=most)]
    if examples >= _MIN_EXAMPLES_IN_CIRCLES and classes <= _MAX_CLASSES_TO_LEARN:
        found.append(Learner("extra-trees", estimators.extra_trees(), FOR_BOOSTING, max_examples=most))
        if boosted and classes <= _MAX_CLASSES_TO_BOOST:
            # Small trees, since larger ones learn the few groups that had the rare class by heart.
            trees = estimators.boosted().set_params(max_leaf_nodes=6, max_iter=120, max_features=0.3, max_bins=255)
            found.append(Learner("boosted", trees.set_params(l2_regularization=5), FOR_BOOSTING, max_examples=most))
    return found


def folds_to_run(view: View, examples: int) -> int:
    """How many of the `FOLDS` are hidden in turn."""
    enough = _ENOUGH_TESTED_IF_LARGE if is_large(view) else _ENOUGH_TESTED
    return max(1, min(FOLDS, FOLDS * enough // examples, _MAX_WORK_IN_FOLDS // _work(view)))


def has_few_labels(view: View, examples: int) -> bool:
    """Whether a network has links, and so few labels that most nodes are far from any."""
    few = examples <= min(_FEW_LABELS_A_CLASS * len(view.classes), _FEW_LABELS_A_NODE * len(view))
    return few and view.links.count > 0 and _work(view) <= _MAX_WORK_IN_FOLDS // FOLDS


def is_large(view: View) -> bool:
    return _work(view) > _MAX_WORK_TO_ITERATE


def _forest(view: View, most: int) -> Learner:
    forest = estimators.forest().set_params(n_estimators=40, min_samples_leaf=3)
    return Learner("rrf", forest, _features(view), max_examples=most)


def _boosted(view: View, examples: int, most: int) -> Learner:
    """With more than two classes each round grows a tree for every class, so it takes fewer and smaller ones."""
    name, estimator = "boosted", estimators.boosted()
    if len(view.classes) > 2:
        estimator.set_params(max_iter=40, max_leaf_nodes=8, l2_regularization=5)
    if is_large(view):  # where predicting costs more than fitting, the same distance in fewer steps
        estimator.set_params(max_iter=estimator.max_iter * 3 // 5, learning_rate=estimator.learning_rate * 5 / 3)
    elif examples < _FEW_PER_CLASS * len(view.classes):
        name, estimator = "boosted-extra", estimators.with_extra_trees(estimator)
    return Learner(name, estimator, replace(_features(view), extremes=True, by_kind=True), max_examples=most)


def _work(view: View) -> int:
    """The additions in one pass over the links."""
    links = view.links
    held = (
        links.direct.matrix.nnz + sum(each.members.nnz for each in links.groups.values())
        if links.crowded
        else links.matrix.nnz
    )
    return int(held + len(view)) * len(view.classes)


def _coefficients(view: View) -> int:
    """About as many as the logistic regression has."""
    own = sum(len(each.names) or each.values.size // len(view) for each in view.attributes.values())
    channels = len(_features(view).channels(LinkedNeighbours(view.links)))
    return int(2 * own + 6 * channels * len(view.classes)) * len(view.classes)


def _features(view: View) -> FeatureSettings:
    """As much detail as is affordable: direction goes first, then relationship type."""
    affordable = min(150, _MAX_AGGREGATES // len(view)) // len(view.classes)
    types = len(view.links.types)
    return FeatureSettings(by_type=1 + types <= affordable, by_direction=1 + 2 * types <= affordable)
