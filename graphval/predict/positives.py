"""A network in which only one class was recorded, as one of two classes: that one, and the rest."""

from dataclasses import replace

from graphval.audits.audit import Audit
from graphval.audits.calibration import positive_share
from graphval.network.classes import find_class
from graphval.network.snapshot import Network
from graphval.predict.settings import Predicting, Settings


def as_two_classes(network: Network, settings: Predicting) -> Network:
    """With positives only, unless two classes are declared; or for a target that holds lists."""
    network = network._for_class(settings.positive)
    if not settings.positives_only or not network.known.any() or (network.declared and len(network.classes) == 2):
        return network
    return network._one_against_the_rest(settings.positive)


def with_audited_share(network: Network, settings: Settings, audit: Audit | None) -> Settings:
    """The settings, with the share of positives that the audit's answers show, if none was given."""
    if not settings.positives_only or settings.positive_share is not None or audit is None or network.supplied:
        return settings
    code = find_class(settings.positive, network.classes, "--positive")
    return replace(settings, positive_share=positive_share(audit, audit.in_its_terms(network), code))
