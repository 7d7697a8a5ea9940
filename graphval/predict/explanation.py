"""One node's prediction, explained. Method: docs/appendix/explaining.md#why-this-prediction."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from graphval.base.errors import InputError
from graphval.base.progress import stage
from graphval.bounds.losses import Flagging
from graphval.network.classes import Class, as_text
from graphval.network.snapshot import Network
from graphval.predict.classify import flags_of
from graphval.predict.explaining.candidates import Candidate, Candidates
from graphval.predict.explaining.fitted import Fitted
from graphval.predict.explaining.hiding import Hidden
from graphval.predict.explaining.probe import Probe, fell
from graphval.predict.results import Classification

_FOR, _AGAINST, _SPARE = 5, 3, 2
_SCREENED_AMONG = 1_000

Reason = dict[str, Any]  # kind, text, feature, keys, links, through; the score `without` it, and its `effect`


@dataclass(frozen=True, kw_only=True, repr=False)
class Explanation:
    """What moved `score`, the model's probability of the class `about`. The strongest come first."""

    key: str | int
    run_id: str
    predicted: Class
    flagged: bool | None
    about: Class  # the positive class if the node is flagged, and otherwise the predicted one
    score: float
    held: bool  # whether a standing audit kept an earlier prediction or flag in place of the model's
    reasons: list[Reason]  # single things without which the score is lower
    against: list[Reason]  # and higher
    groups: list[Reason]  # things hidden together
    without_reasons: float | None  # the score with all of `reasons` hidden
    measured_on: int  # nodes
    notes: list[str]
    browser_link: str | None = None

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __repr__(self) -> str:
        found = "; ".join(f"{each['text']} {each['effect']:+.3f}" for each in self.reasons or self.groups)
        return f"<Explanation of {self.key}, {as_text(self.about)} {self.score:.3f}: {found or 'no reason found'}>"


def working_node(network: Network, key: object) -> int:
    """The position of the predicted node with this key, which may be an integer's text or the reverse."""
    if not isinstance(key, str | int | np.integer):
        raise InputError(f"Explain one node at a time, by its key: a string or an integer, not {type(key).__name__}.")
    text = str(key)
    number = [int(text)] if text.removeprefix("-").isdecimal() and len(text) <= 20 else []
    found = [at for each in (key, text, *number) if (at := int(network._positions([each])[0])) >= 0]
    if not found:
        raise InputError(
            f"The run has no node with the key `{key}`. Its keys look like `{network.keys[0]}`. For a node that came "
            "later, use `graphval score --reasons`."
        )
    if network.known[node := found[0]]:
        known = as_text(network.classes[network.codes[node]])
        raise InputError(f"`{key}` was labelled `{known}` in this run, so it has no prediction to explain.")
    if not network.working[node]:
        raise InputError(f"`{key}` was outside --scope in this run, so it has no prediction to explain.")
    return node


def explain_node(result: Classification, node: int) -> Explanation:
    network, fitted = result.network, result._fitted
    if fitted is None:
        raise InputError("This run left its links in the database. To explain it, run it without --in-database.")
    flagged = None if result._flags is None else bool(result._flags[node])
    predicted = network.classes[result._prediction.codes[node]]
    code = network.classes.index(result.positive if flagged else predicted)
    candidates = Candidates(network, fitted.view, node)
    shortlist = _shortlist(candidates.singles, fitted, network, node, code)
    control = shortlist[0].hidden if shortlist else Hidden()
    probe = Probe.faithful(fitted, network.classes, np.array([node]), code, control)
    before = float(probe.scores[0])

    def moved(tried: list[Candidate]) -> list[tuple[Hidden, Reason]]:
        with stage("Hiding things in turn"):
            scored = sorted(((float(probe.without(each.hidden)[0]), each) for each in tried), key=lambda pair: pair[0])
        return [
            (each.hidden, each.facts | {"through": [], "without": round(after, 6), "effect": round(before - after, 6)})
            for after, each in scored
            if fell(before, after) or fell(after, before)
        ]

    singles = moved(shortlist)
    reasons = [(hidden, reason) for hidden, reason in singles if reason["effect"] > 0][:_FOR]
    together = probe.without(Hidden.all_of(hidden for hidden, _ in reasons))[0] if reasons else None
    held = _held(result, fitted, node)
    return Explanation(
        key=network.keys[[node]].tolist()[0],
        run_id=result.run_id,
        predicted=predicted,
        flagged=flagged,
        about=network.classes[code],
        score=round(before, 6),
        held=held is not None,
        reasons=[reason for _, reason in reasons],
        against=[reason for _, reason in singles[::-1] if reason["effect"] < 0][:_AGAINST],
        groups=[reason for _, reason in moved(candidates.groups)],
        without_reasons=None if together is None else round(float(together), 6),
        measured_on=len(probe.view),
        notes=[*filter(None, [held]), *_notes(network, fitted, node, probe), *candidates.notes],
    )


def _shortlist(singles: list[Candidate], fitted: Fitted, network: Network, node: int, code: int) -> list[Candidate]:
    """The strongest each way in the node's close surroundings, which are quick to infer on. The best is first."""
    probe = Probe(fitted, network.classes, np.array([node]), code, _SCREENED_AMONG)
    with stage("Choosing what to hide"):
        ranked = sorted(singles, key=lambda each: probe.without(each.hidden)[0])
    return ranked[: _FOR + _SPARE] + ranked[_FOR + _SPARE :][-_AGAINST:]


def _held(result: Classification, fitted: Fitted, node: int) -> str | None:
    network, own = result.network, fitted.prediction(result.network.classes)
    instead = []
    if own.codes[node] != result._prediction.codes[node]:
        instead.append(f"predict {as_text(network.classes[own.codes[node]])}")
    if result._flags is not None:
        flagging = Flagging(network.classes.index(result.positive), result.settings.get("top"))
        if (flag := np.asarray(flags_of(network, own, flagging, result.seed))[node]) != result._flags[node]:
            instead.append("flag it" if flag else "not flag it")
    if not instead:
        return None
    return (
        f"The standing audit kept this node as an earlier run had it. This run's model would {' and '.join(instead)}, "
        "and the figures are that model's. For the original reasons, explain the earlier run."
    )


def _notes(network: Network, fitted: Fitted, node: int, probe: Probe) -> list[str]:
    view, prediction, notes = fitted.view, fitted.prediction(network.classes), []
    if view.labelled[node]:
        return ["The model was given a reviewer's answer for this node, so nothing else counted."]
    if not prediction.reached[node]:
        notes.append("No evidence reached this node, so its class is a guess.")
    if (network.known & ~view.labelled)[network.links.around(np.array([node])).indices].any():
        notes.append("The model did not see the classes of held-out nodes, which were kept back to test it.")
    if not probe.whole:
        notes.append(
            f"Measured among the nearest {len(probe.view):,} nodes, after two checks against the whole network."
        )
    return notes
