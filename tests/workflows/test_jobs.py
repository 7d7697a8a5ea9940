import json

import pytest

import graphval as gv
from simulations.graphs import put_papers, written

JOBS = """
classifier = "wvrn"
write = true

[[task]]
name = "typo"
node_label = "Paper"
target = "lable"

[[task]]
name = "strict/../x"
config = "task.toml"
max_error = 0.001
out = "strict.csv"

[[task]]
node_label = "Paper"
target = "label"
positive = "a"
min_recall = 0.3
spread_over = 10
out = "queue.csv"
"""


def test_each_task_is_gated_and_reported_whatever_the_others_do(db, cli, tmp_path):
    put_papers(db)
    (tmp_path / "jobs.toml").write_text(JOBS)
    (tmp_path / "task.toml").write_text('node_label = "Paper"\ntarget = "label"')
    done = cli("job", tmp_path / "jobs.toml")
    reports = {
        r["name"]: r for r in (json.loads(path.read_text()) for path in tmp_path.glob("reports/20??-??-??/*.json"))
    }
    assert done.exit_code == 2
    assert {name: report["exit_code"] for name, report in reports.items()} == {
        "typo": 2,
        "strict/../x": 3,
        "Paper-label": 0,
    }
    assert reports["Paper-label"]["delta"] == 0.005 and len(list(tmp_path.glob("reports/*/*.html"))) == 2
    assert {node["gv_label_run"] for node in written(db).values()} == {reports["Paper-label"]["run_id"]}
    assert {path.name for path in tmp_path.glob("*.csv")} == {"queue.csv", "strict-not-guaranteed.csv"}
    assert [
        any("hold singly" in text for text in reports[name]["warnings"]) for name in ("strict/../x", "Paper-label")
    ] == [True, False]
    assert all(line[:2] == "20" for line in done.stderr.splitlines()) and "\x1b" not in done.stderr
    assert db.credentials.password not in done.stderr + "".join(p.read_text() for p in tmp_path.glob("reports/*/*"))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("max_eror = 0.1", "Did you mean `max_error`"),
        ('max_error = "0,05"', "at `max_error`"),
        ('write = "no"', "write"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, line, message):
    (tmp_path / "jobs.toml").write_text(f'[[task]]\nnode_label = "Paper"\ntarget = "label"\n{line}')
    result = gv.run_job(tmp_path / "jobs.toml")
    assert result.exit_code == 2 and message in result.tasks[0]["error"]


def test_a_job_needs_a_task(cli, tmp_path):
    (tmp_path / "jobs.toml").write_text('node_label = "Paper"')
    done = cli("job", tmp_path / "jobs.toml")
    assert done.exit_code == 2 and "[[task]]" in done.stderr
