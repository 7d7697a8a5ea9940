import re
import subprocess
import sys

import pytest
import typer

from graphval.cli.main import app
from graphval.report import wording
from graphval.report.terminal import show_result
from tests.report.runs import make_runs, of_format_1


@pytest.fixture
def shown(capsys):
    def show(facts):
        show_result(facts)
        return capsys.readouterr().out

    return show


def test_the_first_line_says_what_kind_of_promise_this_is(shown):
    openings = {"assumed": "If the labelled", None: "No guarantee", "declared": "At most", "audit": "At most"}
    for run in (*make_runs().values(), *of_format_1()):
        if run["kind"] == "validate":
            text = shown(run)
            assert text.startswith(openings[wording.basis_of(run)]) and not re.search("working[ \n]|vacuous", text)
            assert run["positive"] is None or str(run["positive"]) in text.splitlines()[0]


def test_statistics_come_last(shown):
    run = make_runs()["estimate"] | {"model": "1.10 rrf + 0.24 bp"}
    plain, detail = (" ".join(part.split()) for part in shown(run).split("In detail"))
    assert "standard deviations" in run["objection"]
    for jargon in ("standard deviations", "1.10 rrf", "p = "):
        assert jargon in detail and jargon not in plain


def test_a_withdrawn_run_states_no_figure(shown):
    limits = [{"name": "max_error", "limit": 0.4, "value": 0.1, "met": False}]
    text = shown(make_runs()["withdrawn"] | {"limits": limits})
    assert not re.search("at most|at least|allows|accepted|about \\d", text, re.IGNORECASE)


def test_a_limit_that_is_missed_never_reads_as_equal_to_its_bound():
    limit = {"name": "max_error", "limit": 0.0555, "value": 0.0556, "met": False}
    assert "at most 5.6%, against a limit of 5.55%: NOT met" in wording.limit_verdict(limit, True)


def test_names_from_a_task_or_a_sheet_forge_no_line(shown):
    run, forged = make_runs()["standing"], "x\nforged\x1b[2J"
    task, detail = run["task"] | {"feature": [forged]}, run["detail"] | {"answered_by": [forged]}
    text = shown(run | {"task": task, "detail": detail})
    assert text.count("x\\nforged\\x1b") == 2 and "\x1b" not in text


def test_help_opens_with_the_common_options(cli):
    listed = re.findall(r"^. (--[a-z-]+) ", cli("validate", "--help").stdout, re.MULTILINE)
    assert listed[:5] == ["--node-label", "--target", "--labels", "--positive", "--write"]


def test_help_shows_a_dozen_options_and_says_how_to_see_the_rest(cli):
    short, whole = (cli("validate", flag).stdout for flag in ("--help", "--help-all"))
    listed = [set(re.findall(r"^. (--[a-z-]+) ", text, re.MULTILINE)) for text in (short, whole)]
    every = {option.opts[0] for option in typer.main.get_command(app).commands["validate"].params}
    assert len(listed[0] - {"--help", "--help-all"}) == 12 and listed[1] - {"--help"} == every
    assert f"--help-all shows {len(listed[1] - listed[0])} more" in short


def test_a_command_shows_only_the_task_options_that_it_uses_and_accepts_all(cli):
    shown = cli("runs", "list", "--help").stdout
    assert "--node-label" in shown and "--relationship" not in shown
    assert cli("runs", "list", "--relationship", "CITES", "--help").exit_code == 0
    assert cli("runs", "list", "--relation", "CITES", "--help").exit_code == 2


def test_no_option_shows_a_python_type(capsys):
    program = typer.main.get_command(app)
    for path in ("", "classify", "load", "evaluate", "audit", "audit draw", "runs list", "db start"):
        program.main([*path.split(), "--help"], standalone_mode=False)
        text = capsys.readouterr().out
        assert "--help" in text and not re.search(r"--\S+ +<\w", text), path


def test_help_imports_no_numerical_library():
    command = [sys.executable, "-X", "importtime", "-m", "graphval", "validate", "--help"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "typer" in imported and not re.search("numpy|pandas|scipy", imported)
