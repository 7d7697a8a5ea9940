"""The Compose file, the image's entry point, and the examples for cron and systemd. No Docker engine is used."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

import graphval as gv
from graphval.synthetic.generate import generate
from simulations.graphs import put_papers, written

ROOT = Path(__file__).resolve().parents[1]
EXAMPLES = ROOT / "examples" / "scheduling"
BIN = Path(sys.executable).parent
SCHEDULE = ["sh", ROOT / "docker" / "schedule.sh"]


def program(name):
    return shutil.which(name) or pytest.skip(f"needs {name} on PATH")


def compose(**environment):
    command = [program("docker-compose"), "--env-file", os.devnull, "-f", ROOT / "docker" / "compose.yaml"]
    return subprocess.run([*command, "config", "--format", "json"], env=environment, capture_output=True, text=True)


def test_compose_keeps_ports_on_loopback_and_state_on_volumes():
    checked = compose(NEO4J_PASSWORD="made-up-here")
    assert checked.returncode == 0, checked.stderr
    neo4j, job = (json.loads(checked.stdout)["services"][name] for name in ("neo4j", "job"))
    assert {(port["host_ip"], port["target"]) for port in neo4j["ports"]} == {("127.0.0.1", 7474), ("127.0.0.1", 7687)}
    assert neo4j["environment"]["NEO4J_AUTH"] == "neo4j/" + job["environment"]["NEO4J_PASSWORD"] == "neo4j/made-up-here"
    web = json.loads(checked.stdout)["services"]["web"]
    assert [port["host_ip"] for port in web["ports"]] == ["127.0.0.1"] and web["volumes"] == job["volumes"]

    dockerfile = Path(job["build"]["context"], job["build"]["dockerfile"]).read_text()
    mounts = {volume["target"]: volume for volume in job["volumes"]}
    assert mounts[re.search(r"GRAPHVAL_HOME=(\S+)", dockerfile)[1]]["type"] == mounts["/reports"]["type"] == "volume"
    assert Path(mounts[json.loads(re.search(r"^CMD (.*)", dockerfile, re.M)[1])[-1]]["source"]).is_file()
    assert int(re.findall(r"^USER (\d+)", dockerfile, re.M)[-1]) > 0


def test_compose_has_no_default_password():
    refused = compose()
    assert refused.returncode != 0 and "NEO4J_PASSWORD" in refused.stderr


def test_the_build_context_holds_all_that_the_image_copies():
    copies = re.findall(r"^COPY (?!--from)(.*) \S+$", (ROOT / "docker" / "Dockerfile").read_text(), re.M)
    sources = set(" ".join(copies).split())
    assert sources == set(re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.M))
    assert all((ROOT / source).exists() for source in sources)


@pytest.mark.skipif(sys.platform != "linux", reason="the image's script uses GNU date")
@pytest.mark.slow
def test_the_entry_point_runs_the_job_on_time_and_outlives_a_failed_gate(db, tmp_path):
    case = generate(case="fraud", nodes=500, shares=[0.1])
    with gv.connect() as database:
        database.load(case.nodes, case.edges, node_label="Account", relationship="PAID")
    jobs = (ROOT / "docker" / "jobs.toml").read_text().replace("/reports", str(tmp_path))
    (tmp_path / "jobs.toml").write_text('classifier = "wvrn"\n' + jobs.replace("0.05", "0.0"))
    due = datetime.now(UTC) + timedelta(seconds=3)
    environment = os.environ | {"PATH": f"{BIN}:{os.defpath}", "GRAPHVAL_RUN_AT": f"{due:%H:%M:%S}"}
    with subprocess.Popen(
        [*SCHEDULE, tmp_path / "jobs.toml"], env=environment, stderr=subprocess.PIPE, text=True
    ) as loop:
        try:
            assert f"{due:%F %T}" in loop.stderr.readline()
            assert "exit code 3" in next(line for line in loop.stderr if line.startswith("The job ended"))
            assert f"{due + timedelta(days=1):%F %T}" in loop.stderr.readline()
        finally:
            loop.terminate()
    assert loop.returncode == 0
    (page,) = tmp_path.glob("*/fraud-*.html")
    report = json.loads(page.with_suffix(".json").read_text())
    assert report["started_at"] >= f"{due:%FT%T}" and "Limit not met" in page.read_text(encoding="utf-8")


def test_the_entry_point_refuses_a_bad_time():
    refused = subprocess.run(SCHEDULE, env={"GRAPHVAL_RUN_AT": "25:00"}, capture_output=True, text=True, timeout=30)
    assert refused.returncode == 2 and "GRAPHVAL_RUN_AT" in refused.stderr


def installed(name, folder):
    """An example's text, with its paths moved into `folder` and this environment."""
    text = (EXAMPLES / name).read_text().replace("/opt/graphval/bin", str(BIN))
    return re.sub("/(etc|var/lib)/graphval", str(folder), text)


@pytest.fixture
def site(db, tmp_path):
    put_papers(db)
    task = '[[task]]\nnode_label = "Paper"\ntarget = "label"\nclassifier = "wvrn"\nwrite = true\n'
    (tmp_path / "jobs.toml").write_text(task)
    (tmp_path / "neo4j.env").write_text(f"NEO4J_URI={db.credentials.uri}\nNEO4J_PASSWORD={db.credentials.password}\n")
    return tmp_path


@pytest.mark.slow
def test_the_cron_line_runs_in_a_bare_environment_and_speaks_only_on_failure(db, site):
    text = installed("graphval.cron", site)
    line = text.splitlines()[-1]
    assert "%" not in line  # cron would end the command there
    bare = {"PATH": "/usr/bin:/bin", "HOME": os.devnull} | dict(re.findall(r"^(\w+)=(.*)", text, re.M))

    def mail():
        command = ["/bin/sh", "-c", line.split(maxsplit=6)[6]]
        return subprocess.check_output(command, env=bare, cwd=site, stderr=subprocess.STDOUT, text=True)

    assert mail() == "" and written(db) and "exit code 0" in (site / "job.log").read_text()
    assert os.devnull not in (site / "job.log").read_text()  # nothing tried to use the home
    (site / "jobs.toml").unlink()
    assert mail() == "graphval job ended with exit code 2\n"


@pytest.mark.slow
def test_the_services_command_runs(db, site):
    unit = installed("graphval.service", site)
    homeless = {"HOME": os.devnull} | dict(re.findall(r"^Environment=(\w+)=(.*)", unit, re.M))
    subprocess.run(shlex.split(re.search(r"^ExecStart=(.*)", unit, re.M)[1]), env=homeless, cwd="/", check=True)
    assert written(db) and list(site.glob("reports/*/*.html"))


def test_systemd_accepts_the_units(tmp_path):
    units = [tmp_path / name for name in ("graphval.service", "graphval.timer")]
    for unit in units:
        unit.write_text(installed(unit.name, tmp_path))
    checked = subprocess.run([program("systemd-analyze"), "verify", *units], capture_output=True, text=True)
    assert checked.returncode == 0 and "graphval" not in checked.stderr, checked.stderr
