import html
import re
from dataclasses import asdict

import numpy as np
import pytest

import graphval as gv
from graphval.report.page import render_page
from simulations.graphs import PAPER, as_json, papers, put_papers
from tests.chromium import chromium_page

NASTY = ("<script>alert(1)</script>", "=1+1", "$x$", "'}) DETACH DELETE n //", '"><img src=//example.invalid/x>{{ 7 }}')
PROTOCOLS = ("balanced", "unlabel-test-all")
PROMISES = re.compile(r"At most \d|at most</small>|at least</small>|<b>met</b>|class=\"(gauge )?(met|guaranteed)\"")


def network(nodes, edges, **options):
    return gv.Network.from_frames(nodes, edges, key="id", target="label", **options)


def stored(result, node_label="Paper", target="label"):
    return result.to_dict() | {"task": asdict(gv.Task(node_label=node_label, target=target)), "status": "complete"}


def make_runs():
    """A real run in each state."""
    nodes, edges, truth = papers(600, homophily=0.9)
    fair = network(nodes, edges)
    degree = edges.stack().value_counts().reindex(nodes["id"], fill_value=0).to_numpy()
    hubs = network(nodes.assign(label=np.where(degree > np.quantile(degree, 0.6), truth, None)), edges)
    estimate = gv.validate(hubs, "wvrn", positive="a", max_error=0.9)
    audit = gv.draw_audit(estimate, size=150, seed=0)
    audit = audit.close(truth[audit.sheet["key"]])
    nodes, edges, _ = papers(600, classes=NASTY, homophily=0.9)
    nodes["group"] = np.where(nodes["label"].isna() & (nodes.index < 20), NASTY[0], "W" * 200)
    results = {
        "guaranteed": gv.validate(fair, "wvrn", labels="random"),
        "assumed": gv.validate(fair, "wvrn", max_error=0.4),
        "met": gv.validate(fair, "wvrn", positive="a", max_error=0.4, min_recall=0.5, labels="random"),
        "over": gv.validate(fair, "wvrn", positive="a", max_error=0.4, max_misses=0),
        "estimate": estimate,
        "vacuous": gv.validate(network(*papers(600, homophily=0.5)[:2]), "wvrn", max_error=1.0),
        "audit": gv.validate(hubs, "wvrn", audit=audit, positive="a", max_error=0.4),
        "due": gv.validate(hubs, "wvrn", audit=audit, max_error=0.001),
        "unbounded": gv.classify(fair, "wvrn", positive="a"),
        "leaky": gv.evaluate(fair, classifier="wvrn", protocol=list(PROTOCOLS), shares=[0.2, 0.5], trials=2),
        "scored": gv.compare(fair, classifier="wvrn", against="prior"),
    }
    runs = {name: stored(result) for name, result in results.items()}
    nasty = gv.validate(network(nodes, edges, cohort="group"), "wvrn", positive=NASTY[0])
    return runs | {"unfinished": runs["met"] | {"status": "writing"}, "nasty": stored(nasty, NASTY[4], NASTY[0])}


@pytest.fixture(scope="module")
def runs():
    return make_runs()


@pytest.fixture(scope="module")
def chromium():
    with chromium_page() as opened:
        yield opened


def text_of(page):
    return " ".join(html.unescape(re.sub(r"<style>.*</style>|<[^>]*>", " ", page, flags=re.S)).split())


@pytest.mark.parametrize(
    "state",
    ["guaranteed", "assumed", "met", "over", "estimate", "vacuous", "unfinished", "unbounded", "leaky", "scored"],
)
def test_the_top_of_the_page_shows_the_runs_state(runs, state):
    assert f'<header class="{state}">' in render_page(runs[state], [])


@pytest.mark.parametrize("state", ["estimate", "unfinished", "unbounded", "leaky", "scored"])
def test_a_run_without_a_guarantee_promises_nothing(runs, state):
    assert PROMISES.search(render_page(runs["met"], []))
    assert not PROMISES.search(render_page(runs[state], []))


def test_a_vacuous_bound_is_not_good_even_within_its_limit(runs):
    page = render_page(runs["vacuous"], [])
    assert runs["vacuous"]["limits_met"] and "no better than guessing" in page
    assert 'class="gauge vacuous" id="max_error"' in page


def test_a_floor_of_zero_is_not_good_beside_a_good_bound(runs):
    assert 'class="gauge vacuous" id="min_precision"' in render_page(runs["met"] | {"min_precision": 0.0}, [])


def test_ceilings_round_up_and_floors_down(runs):
    run = runs["met"] | {"max_error_rate": 0.12301, "min_precision": 0.87699}
    text = text_of(render_page(run, []))
    assert "at most 12.4%" in text and "at least 87.6%" in text
    assert "12.3%" not in text and "87.7%" not in text


def test_a_carried_audit_says_when_the_next_is_due(runs):
    run = runs["audit"]
    later = run | {"detail": run["detail"] | {"loosened": 0.02, "room_used": 0.25, "audit_due_on": "2031-05-06"}}
    text = text_of(render_page(later, []))
    assert "loosened by 2.00 points" in text and "due on 2031-05-06" in text and "due now" not in text
    assert "a new one is due now" in render_page(runs["due"], [])
    refuted = render_page(later | {"guaranteed": False, "objection": "More errors have come to light."}, [])
    assert "a new one is due now" in refuted and "2031" not in refuted


def test_only_leaky_protocols_are_marked(runs):
    marked = re.findall(r'class="protocol (\w+)">\s*<h2>([\w-]+)', render_page(runs["leaky"], []))
    assert marked == [("scored", PROTOCOLS[0]), ("leaky", PROTOCOLS[1])]


def test_the_trend_keeps_estimates_apart_and_draws_to_scale(runs, chromium):
    page, _ = chromium
    earlier = [runs[name] for name in ("guaranteed", "estimate", "vacuous", "over")]
    page.set_content(render_page(runs["met"], earlier))
    chart = page.locator(".trend").first
    marks = chart.locator(".mark").all()
    states = [mark.get_attribute("class").removeprefix("mark ") for mark in marks]
    assert states == ["guaranteed", "estimate", "vacuous", "guaranteed", "guaranteed"]  # `over` failed on misses
    assert chart.locator(".join").count() == 2

    def height(shape):
        return shape.evaluate("e => { const box = e.getBoundingClientRect(); return box.top + box.height / 2 }")

    zero, limit = height(chart.locator(".grid").first), height(chart.locator(".limit"))
    drawn = [0.4 * (zero - height(mark)) / (zero - limit) for mark in marks]
    assert drawn == pytest.approx([run["max_error_rate"] for run in (*earlier, runs["met"])], abs=0.005)
    assert page.locator(".trend").last.locator(".mark").count() == 3  # the runs about the same class


def test_names_stay_text(runs, chromium):
    page, _ = chromium
    page.set_content(render_page(runs["nasty"], [runs["nasty"]]))
    assert {name.strip() for name in page.locator("#classes .name").all_inner_texts()} == set(NASTY)
    assert page.locator("#per-class q").inner_text() == NASTY[0] and NASTY[4] in page.title()
    assert re.search(re.escape(NASTY[0]) + ".*All counted as wrong", page.locator("#cohorts").inner_text())
    assert page.locator("script, img").count() == 0


def test_every_page_fits_a_phone_and_asks_for_nothing(runs, chromium):
    page, refused = chromium
    page.set_viewport_size({"width": 360, "height": 640})
    for name, run in runs.items():
        page.set_content(render_page(run, [runs["estimate"], runs["over"]] * 45))
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, name
        assert page.locator("script, [src], [href]:not([href^='#'], [href^='data:'])").count() == 0
    assert not refused


def test_it_prints_on_a_few_sheets(runs, chromium):
    page, _ = chromium
    page.set_content(render_page(runs["audit"], [runs["estimate"]]))
    assert 1 <= len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) <= 3


def test_the_command_reports_stored_runs(db, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "no run `latest`" in cli("report", "latest").stderr
    put_papers(db)
    first, second = (as_json(cli("validate", *PAPER, "--write", "--json", "--seed", seed)) for seed in (0, 1))
    saved = as_json(cli("report", "latest", "--json"))
    page = (tmp_path / saved["file"]).read_text(encoding="utf-8")
    assert saved["run_id"] == second["run_id"] and f"At most {second['max_errors']} of" in page
    assert 'class="trend"' in page and db.credentials.password not in page

    assert cli("report", first["run_id"], "--out", "first.html").exit_code == 0
    page = (tmp_path / "first.html").read_text(encoding="utf-8")
    assert 'class="trend"' not in page and "validated in 2 ways" in page
    refused = cli("report", "latest", "--out", tmp_path / "absent" / "x.html")
    assert refused.exit_code == 2 and "--out" in refused.stderr

    db.write("MATCH (run:GraphvalRun {id: $id}) SET run.status = 'writing'", id=second["run_id"])
    with gv.connect() as database:
        assert "has not finished" in database.report(second["run_id"])
        assert first["run_id"] in database.report("latest")
