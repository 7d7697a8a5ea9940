"""What a run amounts to, for a reader who goes no further than the top of its page."""

from graphval.bounds.wording import claim
from graphval.report import statements, wording, worth
from graphval.report.wording import Facts

BADGES = {
    "met": "Guaranteed, within its limits",
    "guaranteed": "Guaranteed",
    "weak": "Holds, but promises little",
    "assumed": "Holds only if the labels are random",
    "withdrawn": "Guarantee withdrawn",
    "over": "Limit not met",
    "vacuous": "No useful guarantee",
    "estimate": "Estimate only",
    "unfinished": "Unfinished",
    "unbounded": "No guarantee",
    "leaky": "Leaky protocol",
    "scored": "Scores, not a guarantee",
}
# The same in a list of runs, as cypher/browser/latest_runs.cypher has them too.
OUTCOMES = {
    "met": "guaranteed",
    "guaranteed": "guaranteed",
    "weak": "guaranteed",
    "assumed": "if labels are random",
    "withdrawn": "withdrawn",
    "over": "over a limit",
    "vacuous": "says nothing",
    "estimate": "estimate only",
    "unfinished": "unfinished",
}


def state(facts: Facts) -> str:
    """The gravest thing that is true of a run, so that nothing doubtful is shown as good. It is a CSS class too."""
    if facts.get("status", "complete") != "complete":
        return "unfinished"
    if facts["kind"] == "classify":
        return "unbounded"
    if facts["kind"] != "validate":
        return "leaky" if facts.get("leaky_protocols") else "scored"
    if not facts["guaranteed"]:
        return "withdrawn" if facts.get("withdrawn") else "estimate"
    if facts["vacuous"]:
        return "vacuous"
    if not facts["limits_met"]:
        return "over"
    if wording.basis_of(facts) == "assumed":
        return "assumed"
    return "weak" if worth.weaknesses(facts) else "met" if facts.get("limits") else "guaranteed"


def badge(facts: Facts) -> str:
    found = state(facts)
    return BADGES["unbounded" if found == "estimate" and not statements.has_figures(facts) else found]


def sentence(facts: Facts) -> str:
    found = state(facts)
    if found == "unfinished":
        return "This run has not finished, so nothing is promised about the predictions in the database."
    if facts["kind"] == "compare":
        if facts["better"] is None:
            return f"Neither {facts['classifier']} nor {facts['against']} was shown to be the better classifier."
        worse = facts["against"] if facts["better"] == facts["classifier"] else facts["classifier"]
        return f"On nodes whose class is known, {facts['better']} did better than {worse}."
    if found == "leaky":
        return f"Do not rely on the scores marked leaky: in those tests, {facts['classifier']} saw classes too early."
    if found == "scored":
        return f"These scores say how {facts['classifier']} did on known nodes, and promise nothing about the others."
    if facts.get("guaranteed"):
        return f"{claim(facts)}."
    about = "" if facts["positive"] is None else f" about {wording.class_name(facts['positive'])}"
    if found == "withdrawn":
        return f"No guarantee{about}: the one given for these {facts['working']:,} predictions has been withdrawn."
    return f"No guarantee{about}: nothing is promised about how many of the {facts['working']:,} predictions are wrong."


def missed_limits(facts: Facts) -> str:
    return " and ".join(wording.LIMIT_NAMES[each["name"]].lower() for each in facts["limits"] if not each["met"])
