"""The manual's commands, run as a reader would paste them."""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import nbclient
import nbformat
import pytest

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def run(program, script, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        [*program, script], cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def commands(page, folder):
    return run(["bash", "-ec"], "\n".join(["trap 'kill $(jobs -p) 2>&- || true' EXIT", *blocks(page, "sh")]), folder)


def test_the_tutorial_on_another_models_predictions(db, tmp_path):
    output = commands("docs/tutorial-predictions.md", tmp_path)
    assert (
        "No guarantee" in output
        and "At most" in output
        and "mistaken for what" in (tmp_path / "report.html").read_text()
    )


def test_the_tutorial_on_a_knowledge_graph(db, tmp_path):
    assert "At most" in commands("docs/tutorial-knowledge-graph.md", tmp_path)
    assert "title" in (tmp_path / "papers.toml").read_text()
    assert db.read("MATCH (n:Paper) RETURN count(n.gv_topic_predicted) AS n") == [{"n": 2400}]


def test_the_tutorial_on_fraud(db, tmp_path):
    output = commands("docs/tutorial-fraud.md", tmp_path)
    assert "finished with exit code 0" in output and "Serving fraud" in output and "in force" in output
    assert (tmp_path / "report.html").exists() and (tmp_path / "queue.csv").exists()


@pytest.mark.thorough
def test_the_notebook_bounds_a_model_and_beats_it():
    notebook = nbformat.read(ROOT / "examples" / "bound_and_beat.ipynb", as_version=4)
    nbclient.execute(notebook)
    theirs, their_bound, ours, our_bound = map(int, re.findall(r"\d+", notebook.cells[-1].outputs[0]["text"]))
    assert ours <= our_bound < theirs <= their_bound


def test_the_reference_is_current():
    reference = runpy.run_path(str(ROOT / "docs" / "reference.py"))
    assert reference["text"]() == reference["PAGE"].read_text(encoding="utf-8"), "run `make reference`"
    assert reference["keyword_types"]() == reference["KEYWORD_TYPES"].read_text(encoding="utf-8"), "the same"


def test_the_readme(db, tmp_path):
    (commands,) = [block for block in blocks("README.md", "sh") if block.startswith("graphval generate")]
    assert "At most" in run(["bash", "-ec"], commands, tmp_path)
    table = """import graphval as gv
made = gv.generate(nodes=2000)
table = made.nodes.assign(guess=made.truth["label"].mask(made.truth.index % 10 == 0, made.truth["label"][0]))
"""
    assert 0 < int(run([sys.executable, "-c"], table + blocks("README.md", "python")[0], tmp_path)) < 300


def test_the_library_page(db, tmp_path):
    assert "True True\n" in run([sys.executable, "-c"], "\n".join(blocks("docs/python.md", "python")), tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings], anchor
