"""A network in which only one class was recorded, as one of two classes: that one, and the rest."""

from dataclasses import replace

import numpy as np

from graphval.audits.audit import Audit
from graphval.audits.calibration import positive_share
from graphval.base.arrays import frozen
from graphval.network.classes import UNKNOWN, Class, find_class, merged, recode
from graphval.network.snapshot import Network
from graphval.predict.settings import Predicting, Settings


def as_two_classes(network: Network, settings: Predicting) -> Network:
    """Unless two classes are declared, the rest get a name that no later label can change."""
    if not settings.positives_only or not network.known.any() or (network.declared and len(network.classes) == 2):
        return network
    code = find_class(settings.positive, network.classes, "--positive")
    positive = network.classes[code]
    classes = merged([positive, rest := _rest(positive)])
    codes = np.where(network.codes == code, classes.index(positive), classes.index(rest))
    if (supplied := network.supplied) is not None:
        as_two = [positive if value == positive else rest for value in supplied.classes]
        network = replace(
            network, supplied=replace(supplied, classes=classes, codes=recode(supplied.codes, as_two, classes))
        )
    return replace(
        network, classes=classes, codes=frozen(np.where(network.known, codes, UNKNOWN).astype(np.int32)), declared=True
    )


def with_audited_share(network: Network, settings: Settings, audit: Audit | None) -> Settings:
    """The settings, with the share of positives that the audit's answers show, if none was given."""
    if not settings.positives_only or settings.positive_share is not None or audit is None or network.supplied:
        return settings
    code = find_class(settings.positive, network.classes, "--positive")
    return replace(settings, positive_share=positive_share(audit, audit.in_its_terms(network), code))


def _rest(positive: Class) -> Class:
    return f"not_{positive}" if isinstance(positive, str) else type(positive)(not positive)
