"""The library as someone in Python meets it: signatures, docstrings, keywords and errors."""

import dataclasses
import importlib.metadata
import inspect
import re
import typing

import pytest

import graphval as gv
from graphval.base.options import option, with_options
from graphval.base.public import public
from graphval.base.spelling import on_command_line, with_keywords
from graphval.network.task_file import task_from
from graphval.predict.methods.choice import METHODS
from graphval.workflows.job_file import job_task

DATA = gv.generate(nodes=60, labelled=0.5)


@pytest.fixture(autouse=True)
def in_python(messages_as_written):
    with on_command_line(False):
        yield


def network(**options):
    return gv.Network.from_frames(DATA.nodes, DATA.edges, target="label", **options)


def test_the_version_is_the_installed_one(cli):
    assert gv.__version__ == importlib.metadata.version("graphval") == cli("--version").stdout.split()[1]


def test_a_new_field_reaches_the_signature_and_the_docstring():
    @dataclasses.dataclass(frozen=True, kw_only=True)
    class Options:
        most_tries: int = option(3, "Stop after this many, or at --max-error.")

    @public(Options)
    def retry(job: str, **options):
        """Try again.

        Args:
            job: What to
                try.

        Returns:
            The options.
        """
        return options

    assert str(inspect.signature(retry)) == "(job: str, *, most_tries: int = 3)"
    assert retry.__doc__ == (
        "Try again.\n\nArgs:\n    job (str): What to try.\n"
        "    most_tries (int, default 3): Stop after this many, or at `max_error`.\n\nReturns:\n    The options."
    )
    assert retry("it", most_tries=2) == {"most_tries": 2}
    assert "most_tries (int, default 3)" in with_options(Options, lambda job, options: options).__doc__


def test_feature_and_features_are_the_same_everywhere():
    task = gv.Task(node_label="N", target="label", features=["x1"])
    assert task == gv.Task(node_label="N", target="label", feature="x1") and task.features == ("x1",)
    assert dataclasses.replace(task, key="name").feature == ("x1",)
    assert network(feature="x1").fingerprint == network(features=["x1"]).fingerprint != network().fingerprint
    with pytest.raises(gv.InputError, match="Give one of them"):
        network(feature="x1", features="x2")


def test_a_mistyped_keyword_gets_the_nearest():
    for call in (lambda: gv.validate(network(), max_eror=0.1), lambda: network(wieght="w")):
        with pytest.raises(TypeError, match=r"Did you mean `(max_error|weight)`"):
            call()


def test_errors_name_keywords_in_python_and_flags_on_the_command_line(cli):
    with pytest.raises(gv.InputError, match=r"^`min_recall` is about one class. Name that class with `positive`.$"):
        gv.validate(network(), min_recall=0.5)
    refused = cli("validate", "--node-label", "N", "--target", "label", "--min-recall", 0.5)
    assert "--min-recall is about one class. Name that class with --positive." in refused.stderr
    assert str(gv.InputError("Give --top.")) == "Give `top`."


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Use --method holdout, or --class-weight balanced.", 'Use `method="holdout"`, or `class_weight="balanced"`.'),
        ("Add --positives-only --positive fraud.", 'Add `positives_only=True`, `positive="fraud"`.'),
        ("Leave --positive out. Declare it with --class.", "Leave `positive` out. Declare it with `classes`."),
        ("--key is missing (see --as-of).", "`key` is missing (see `as_of`)."),
        ("The class `a --top` is in a--b.csv; run `graphval next --size 5`.", None),
        ("Java refused --add-opens=java.base, and --out is a flag alone.", None),
    ],
)
def test_flags_become_keywords_and_nothing_else_changes(written, shown):
    assert with_keywords(written) == (shown or written)


def test_choices_are_literal_and_a_wrong_one_gets_the_list(tmp_path):
    method = inspect.signature(gv.validate).parameters["method"].annotation
    assert set(typing.get_args(method)) == {"auto", *METHODS}
    named = {"node_label": "N", "target": "label"}
    for call, choice in (
        (lambda: gv.validate(network(), labels="randon"), "chosen"),
        (lambda: gv.Task(**named, direction="up"), "out"),
        (lambda: task_from(named | {"direction": "up"}, {}, "task.toml"), "out"),
        (lambda: job_task(named | {"labels": "randon"}, tmp_path / "jobs.toml"), "chosen"),
    ):
        with pytest.raises(gv.InputError, match=re.compile(f"cannot be `.*Use one of .*`{choice}`")):
            call()
