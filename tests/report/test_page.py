import html
import math
import re

import pytest

import graphval as gv
from graphval.report.page import render_page
from graphval.report.page_verdict import BADGES
from simulations.graphs import PAPER, as_json, put_papers
from tests.chromium import chromium_page
from tests.report.runs import NASTY, PROTOCOLS, make_runs, of_format_1

PROMISES = re.compile(r"At most \d|at most</small>|at least</small>|<b>met</b>|class=\"(gauge )?(met|guaranteed)\"")
GOOD = re.compile(r'class="(\w+ )?(met|guaranteed)"')


@pytest.fixture(scope="module")
def runs():
    return make_runs()


@pytest.fixture(scope="module")
def chromium():
    with chromium_page() as opened:
        yield opened


def text_of(page):
    return " ".join(html.unescape(re.sub(r"<style>.*</style>|<[^>]*>", " ", page, flags=re.S)).split())


@pytest.mark.parametrize("state", BADGES)
def test_the_top_of_the_page_shows_the_runs_state(runs, state):
    assert f'<header class="{state}">' in render_page(runs[state], [])


@pytest.mark.parametrize("state", ["estimate", "withdrawn", "unfinished", "unbounded", "leaky", "scored"])
def test_a_run_without_a_guarantee_promises_nothing(runs, state):
    assert PROMISES.search(render_page(runs["met"], []))
    assert not PROMISES.search(render_page(runs[state], []))


def test_a_vacuous_bound_is_not_good_even_within_its_limit(runs):
    page = render_page(runs["vacuous"], [])
    assert runs["vacuous"]["limits_met"] and "no more than guessing" in page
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


def test_the_headline_names_the_class_and_a_low_floor_is_not_good(runs):
    run, page = runs["weak"], render_page(runs["weak"])
    assert run["limits_met"] and run["min_recall"] < 0.2
    assert re.search(rf"<h1>At most {run['max_errors']} .* at most {run['max_misses']} cases of a go unflagged", page)
    assert 'class="gauge weak" id="min_recall"' in page and "Most cases of a may be missed" in page


def test_a_bound_that_one_constant_answer_would_meet_is_not_good(runs):
    run = runs["guaranteed"]
    most = run["labelled"] - 2
    rare = [row | {"labelled": count} for row, count in zip(run["classes"], (most, 2, 0), strict=False)]
    page = render_page(run | {"classes": rare})
    assert '<header class="weak">' in page and f"would be about {2 / run['labelled']:.1%} wrong: an estimate" in page


def test_an_assumed_basis_is_never_green_or_blue(runs):
    assert not GOOD.search(render_page(runs["assumed"], [runs["assumed"]]))
    assert "<h1>If the labelled nodes are a random sample" in render_page(runs["over"])


def test_counts_that_differ_are_explained(runs):
    run, text = runs["weak"], text_of(render_page(runs["weak"]))
    assert run["max_misses"] > run["max_errors"] and "is a miss, and no error" in text
    assert f"20 nodes are flagged and {run['classes'][0]['predicted']} are predicted as a" in text
    assert f"between {20 - run['max_false_alarms']} and {20 + run['max_misses']}" in text
    assert "are predicted as" not in render_page(runs["met"])


def test_it_lists_what_was_used(runs):
    used = {"feature": ["sex", "age"], "aggregate": ["PAID.sum"], "via": ["USES:Device"], "path": ["-[:A]->()-[:B]->"]}
    text = text_of(render_page(runs["met"] | {"task": runs["met"]["task"] | used}))
    assert all(", ".join(names) in text for names in used.values()) and "every relationship between :Paper" in text


def test_every_statement_is_shown_with_its_share(runs, chromium):
    page, run = chromium[0], runs["deciding"]
    page.set_content(render_page(run))
    rows = [row.split("\t") for row in page.locator("#statements tbody tr").all_inner_texts()]
    single = [each for each in run["statements"] if not each["name"].startswith("group:")]
    assert len(single) == 5 and [int(row[1]) for row in rows[:-1]] == [each["value"] for each in single]
    assert 5 <= sum(float(row[3].strip().rstrip("%")) for row in rows) < 5.01
    assert re.findall(r"(\w+) \(too thin", page.locator("#groups").inner_text()) == ["isle"]
    said = page.locator("#decisions").inner_text()
    assert f"{run['accepted']} predictions can be accepted" in said and f"{run['mean_set_size']:.2f} on average" in said


def test_a_standing_audit_says_who_answered_and_what_is_missed(runs):
    run, page = runs["standing"], render_page(runs["standing"])
    text = text_of(page)
    assert f"Answered by {NASTY[0]}" in text and "<script" not in page and run["detail"]["explanation"] in text
    assert f"worth at most {math.ceil(run['max_missed_value']):,}" in text
    assert "Standing audit" in render_page(runs["withdrawn"]) and "not recorded" in render_page(runs["audit"])


def test_the_reliability_curve_is_to_scale_and_ranks_are_not_chances(runs):
    bands = [(0, 0.2, 50, 0.1, 0.02), (0.2, 0.5, 0, None, None), (0.5, 1, 20, 0.8, 0.6)]
    rows = [dict(zip(("low", "high", "answers", "stated", "observed"), band, strict=True)) for band in bands]
    page = render_page(runs["audit"] | {"reliability": rows, "scores_only": True})
    assert re.findall(r'cx="(.*?)%" cy="(.*?)%"', page) == [("10.0", "98.0"), ("80.0", "40.0")]
    assert "only rank" in page and "probabilit" not in page


def test_a_withdrawn_run_leaves_a_gap_in_the_trend(runs):
    gone = runs["withdrawn"] | {"max_error_rate": 0.777}
    page = render_page(runs["guaranteed"], [runs["met"], gone])
    assert page.count("<svg x=") == 2 and 'class="join"' not in page and "77.7" not in page


def test_runs_of_format_1_have_a_page_to_sign():
    for run in of_format_1():
        assert "Signature" in render_page(run, [run] * (run["kind"] == "validate"))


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
    assert states == ["guaranteed", "estimate", "vacuous", "assumed", "guaranteed"]  # `over` failed on misses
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


def test_the_first_printed_page_stands_alone(runs, chromium):
    page, _ = chromium
    page.set_viewport_size({"width": 688, "height": 1009})  # A4 within its margins
    page.emulate_media(media="print")
    earlier = [runs[name] for name in ("guaranteed", "estimate", "vacuous", "over", "weak")]
    for name, run in runs.items():
        if run["kind"] in ("validate", "classify") and name not in ("unfinished", "nasty"):
            page.set_content(render_page(run, earlier))
            text = " ".join(page.locator("header, #cover").all_inner_texts())
            assert len(text.split()) < 250 and not re.search(r"--[a-z]|delta|graphval", text), name
            assert "What it rests on" in text and "Signature" in text, name
            assert page.locator("#appendix").bounding_box()["y"] < 1009, name
    page.emulate_media(media="null")


def test_the_first_page_sets_money_against_its_total_and_keeps_flagged_apart(runs):
    run = runs["standing"]
    assert run["total_value"] == 100 * run["working"]
    first = text_of(render_page(run, [run | {"max_error_rate": 0.999}])).partition("Appendix")[0]
    assert f"of the {100 * run['working']:,} that all these nodes are worth" in first
    assert "The ceiling has fallen from 99.9%" in first
    first = text_of(render_page(runs["weak"])).partition("Appendix")[0]
    assert f"Predicted {runs['weak']['working']} nodes were each" in first and "Flagged 20 were put forward" in first


def test_it_prints_on_a_few_sheets(runs, chromium):
    page, _ = chromium
    page.set_content(render_page(runs["audit"], [runs["estimate"]]))
    assert 1 <= len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) <= 4


def test_the_command_reports_stored_runs(db, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "no run `latest`" in cli("report", "latest").stderr
    put_papers(db)
    first, second = (as_json(cli("validate", *PAPER, "--write", "--json", "--seed", seed)) for seed in (0, 1))
    saved = as_json(cli("report", "latest", "--json"))
    page = (tmp_path / saved["file"]).read_text(encoding="utf-8")
    assert saved["run_id"] == second["run_id"] and f"sample, at most {second['max_errors']} of" in page
    assert 'class="trend"' in page and db.credentials.password not in page

    assert cli("report", first["run_id"], "--out", "first.html").exit_code == 0
    page = (tmp_path / "first.html").read_text(encoding="utf-8")
    assert 'class="trend"' not in page and "validated in 2 ways" in page
    refused = cli("report", "latest", "--out", tmp_path / "absent" / "x.html")
    assert refused.exit_code == 2 and "Cannot write" in refused.stderr

    db.write("MATCH (run:GraphvalRun {id: $id}) SET run.status = 'writing'", id=second["run_id"])
    with gv.connect() as database:
        assert "has not finished" in database.report(second["run_id"])
        assert first["run_id"] in database.report("latest")
