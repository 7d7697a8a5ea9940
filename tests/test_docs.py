"""The manual's commands, run as a reader would paste them."""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def run(program, script, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        [*program, script], cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.mark.slow
def test_the_tutorial(db, tmp_path):
    output = run(["bash", "-ec"], "\n".join(blocks("docs/tutorial.md", "sh")), tmp_path)
    assert (
        "No guarantee" in output and output.count("finished with exit code 0") == 2 and "replays to the same" in output
    )
    assert (tmp_path / "report.html").exists() and (tmp_path / "queue.csv").exists()
    assert db.read("MATCH (n) WHERE n:GraphvalRun OR n.gv_label_run IS NOT NULL RETURN n") == []


def test_the_reference_is_current():
    reference = runpy.run_path(str(ROOT / "docs" / "reference.py"))
    assert reference["text"]() == reference["PAGE"].read_text(encoding="utf-8"), "run `make reference`"
    assert reference["keyword_types"]() == reference["KEYWORD_TYPES"].read_text(encoding="utf-8"), "the same"


@pytest.mark.slow
def test_the_readme(db, tmp_path):
    (commands,) = [block for block in blocks("README.md", "sh") if block.startswith("graphval generate")]
    assert "At most" in run(["bash", "-ec"], commands, tmp_path)
    assert run([sys.executable, "-c"], blocks("README.md", "python")[0], tmp_path).startswith("True")


@pytest.mark.slow
def test_the_library_page(db, tmp_path):
    assert "True\n" in run([sys.executable, "-c"], blocks("docs/library.md", "python")[0], tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings], anchor
