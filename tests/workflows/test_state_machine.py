"""Any order of the real commands, on a real database. A new feature adds its moves as rules.

After each step every surface agrees on what stands, no figure that stands is under the truth, and no answer is lost.
For a longer search: GRAPHVAL_STORIES=200 pytest tests/workflows/test_state_machine.py
"""

import copy
import itertools
import json
import os
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, settings, strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

import graphval as gv
from graphval.report.page_verdict import BADGES
from graphval.store.lease import Lease
from graphval.workflows.database import Database
from graphval.workflows.review.desk import Desk
from simulations.graphs import backup, fill, papers, put, restore, written
from tests.conftest import empty

SIZE, DELTA = 150, 1e-6
TASK = ("--node-label", "Paper", "--target", "label")
OURS, THEIRS = ("--classifier", "wvrn"), ("--predictions", "llm", "--confidence", "sure", "--trained-on", "none")
WHOSE = st.sampled_from([OURS, OURS, OURS, (*OURS, "--scope", "east", "--keep-outside-scope"), THEIRS])
EXTRAS = [
    ("--positive", "a"),
    ("--by", "region"),
    ("--value", "worth"),
    ("--per-class",),
    ("--max-error", 0.3),
    ("--grace", 3),
    ("--changed-only",),
    ("--accept-at", 0.3),
    ("--refit-every", 7),
    ("--same", "club"),
    ("--time", "opened"),
]
OPTIONS = st.lists(st.sampled_from(EXTRAS), unique=True, max_size=5).map(lambda chosen: sum(chosen, ()))
LUCK = st.integers(0, 10**6).map(np.random.default_rng)


@dataclass
class World:
    """What is really so. A restore takes it back along with the database."""

    truth: pd.Series
    totals: dict = field(default_factory=dict)  # by run: what each statement really came to that night
    answers: dict = field(default_factory=dict)  # by audit, and then by key
    turned: bool = False  # whether a class has changed since the last run that each audit followed


class Story(RuleBasedStateMachine):
    def __init__(self, db, cli, folder, clock):
        super().__init__()
        self.db, self.cli, self.folder, self.clock, self.library = db, cli, folder, clock, Database(db)
        self.saved, self.names = None, itertools.count()
        folder.mkdir()
        empty(db)
        nodes, edges, truth = papers(SIZE, share=0.25, degree=4, homophily=0.75)
        rng = np.random.default_rng(0)
        self.nodes = nodes.assign(
            east=rng.random(SIZE) < 0.6,
            region=rng.choice(["north", "south"], SIZE),
            worth=rng.integers(1, 50, SIZE),
            llm=np.where(rng.random(SIZE) < 0.8, truth, "b"),
            sure=rng.uniform(0.5, 1, SIZE),
            club=rng.integers(0, 40, SIZE),
            opened=2000 + rng.integers(0, 20, SIZE),
        )
        put(db, self.nodes, edges)
        db.write("MATCH (n:Paper) WHERE n.label IS NULL WITH n ORDER BY n.id LIMIT 24 REMOVE n:Paper SET n:Late")
        self.world = World(truth)

    def file(self):
        return self.folder / f"{next(self.names)}.csv"

    def run(self, *arguments, allowed=(0, 3, 4)):
        result = self.cli(*arguments, "--json")
        assert result.exit_code in allowed, result.stderr
        return json.loads(result.stdout or "null"), result.exit_code

    def audits(self):
        return [each for each in self.library.audits() if each["audit_id"] in self.world.answers]

    def pick(self, rng, standing=False):
        found = [each for each in self.audits() if each["status"] == "standing" or not standing]
        return found[min(rng.geometric(0.7), len(found)) - 1] if found else None

    def note_totals(self, facts, out):
        rows = pd.read_csv(out).join(self.nodes.set_index("id")[["region", "worth"]], on="key")
        true = rows["key"].map(self.world.truth)
        wrong, flagged = rows["predicted"] != true, rows.get("flagged", rows["predicted"] == "a")
        counted = {"max_errors": wrong, "max_accepted_errors": wrong & rows.get("accepted", False)}
        counted |= {"max_false_alarms": flagged & (true != "a"), "max_misses": ~flagged & (true == "a")}
        counted["max_missed_value"] = rows["worth"] * counted["max_misses"]
        counted |= {f"group:{name}": wrong & (rows["region"] == name) for name in ("north", "south")}
        for name in "ab":
            counted |= {
                f"false_alarms:{name}": wrong & (rows["predicted"] == name),
                f"misses:{name}": wrong & (true == name),
            }
        self.world.totals[facts["run_id"]] = {name: each.sum() for name, each in counted.items()}

    @initialize(whose=WHOSE, options=OPTIONS, rng=LUCK)
    def begin(self, whose, options, rng):
        self.night(whose, options)
        self.start("start", None, rng)
        self.answer(1.0, rng)

    @rule(whose=WHOSE, options=OPTIONS)
    def night(self, whose, options):
        out, stored = self.file(), ("--labels", "random", "--delta", DELTA, "--write")
        facts, code = self.run("validate", *TASK, *whose, *options, *stored, "--out", out)
        assert code == (4 if not facts["guaranteed"] else 0 if facts["limits_met"] else 3)
        assert (facts["standing"]["status"] == "guaranteed") == facts["guaranteed"]
        assert facts["standing"]["in_graph"] == facts["predictions_written"] == facts["limits_met"]
        assert facts["standing"]["status"] != "withdrawn" and gv.replay(facts["run_id"]).same
        self.note_totals(facts, out)

    @rule()
    def classify(self):
        facts, _ = self.run("classify", *TASK, "--classifier", "vote", "--write", "--out", out := self.file())
        self.note_totals(facts, out)

    @rule(whose=WHOSE, writes=st.integers(0, 12))
    def night_that_dies(self, whose, writes):
        left, transact = iter(range(writes)), Lease.transact
        with pytest.MonkeyPatch.context() as dying:
            dying.setattr(Lease, "transact", lambda lease, work: (next(left), transact(lease, work))[1])
            self.cli("validate", *TASK, *whose, "--labels", "random", "--delta", DELTA, "--write")

    @rule(kind=st.sampled_from(["start", "start", "draw"]), max_age=st.sampled_from([None, 50]), rng=LUCK)
    def start(self, kind, max_age, rng):
        run = self.library.run("latest")
        if run["id"] in self.world.totals and not self.world.turned:
            options = ["--size", run["working"] * 3 // 4, "--delta", DELTA, "--seed", rng.integers(10**6)]
            options += ["--max-age", max_age] * bool(max_age and kind == "start")
            facts, _ = self.run("audit", kind, "--run", run["id"], *options, "--out", self.file(), allowed=[0])
            self.world.answers[facts["audit_id"]] = {}

    @rule(share=st.sampled_from([0.5, 1.0, 1.0]), rng=LUCK)
    def answer(self, share, rng):
        if (audit := self.pick(rng)) and audit["unanswered"]:
            self.run("audit", "sheet", audit["audit_id"], "--out", sheet := self.file())
            given = fill(sheet, self.world.truth, slice(1 + int(share * audit["unanswered"])))
            facts, code = self.run("audit", "answer", audit["audit_id"], "--answers", sheet, "--max-error", 1)
            assert (code == 0) == (facts["standing"]["status"] == "guaranteed") == facts["limits"][0]["met"]
            self.world.answers[audit["audit_id"]] |= given

    @rule(name=st.sampled_from(["audit", "queue"]), person=st.sampled_from(["ana", "ben"]), undo=st.booleans())
    def review(self, name, person, undo):
        """A verdict in the queue may be wrong, since it enters no bound."""
        desk = Desk(self.db, gv.Task(node_label="Paper", target="label"))
        for _ in range(3):
            if (turn := desk.turn(name, person, ["ana", "ben"])).item:
                desk.answer(name, turn.item, self.world.truth[turn.key] if name == "audit" else "a", person, None)
        if undo:
            desk.undo(name, person)
        desk.close()
        for audit_id, given in self.world.answers.items():
            audit = self.library.audit(audit_id)
            for key in {line.key for line in audit.log if line.by == person}:
                assert audit.answers.get(key) == self.world.truth[key] or key not in audit.answers or self.world.turned
                given.pop(key, None)
                given |= {key: audit.answers[key]} if key in audit.answers else {}

    @rule(rng=LUCK)
    def score_and_ask_for_a_history(self, rng):
        task, held = gv.Task(node_label="Paper", target="label"), written(self.db)
        whole = [run for run in self.library.runs() if run["standing"]["in_graph"] and run["target"] == "label"]
        keys = sorted(key for key, node in held.items() if "gv_label_predicted" in node)
        if keys and [run["task"]["scope"] for run in whole] == [None]:
            key = rng.choice(keys).item()
            assert self.library.score(task, key, write=True)["run_id"][key] == whole[0]["id"]
            said = self.library.history(task, key).query("in_force == True")
            if all(run["task"]["scope"] is None and run["status"] == "complete" for run in self.library.runs()):
                assert said["class"].iloc[-1] == held[key]["gv_label_predicted"]

    @rule(whose=WHOSE, rng=LUCK)
    def mistakes_are_corrected_after_a_night(self, whose, rng):
        if picked := self.pick(rng):
            audit = self.library.audit(picked["audit_id"])
            settled = [audit.rows.listed.index(row) for row, said in audit.row_answers.items() if not said.changed_to]
            if rows := [
                row for row in rng.permutation(settled)[:12] if len(audit.rows.of_node[audit.rows.keys[row]]) == 1
            ]:
                sheet = audit.sheet_of(np.array(rows))
                self.library.answer_audit(audit.audit_id, sheet.assign(answer="a"))
                self.night(whose, ())
                self.library.answer_audit(audit.audit_id, sheet.assign(answer=sheet["key"].map(audit.answers)))

    @precondition(lambda self: len(self.world.answers) == 1)
    @rule(rng=LUCK)
    def a_class_changes_and_is_reported(self, rng):
        if (audit := self.pick(rng, standing=True)) and (given := self.world.answers[audit["audit_id"]]):
            key = rng.choice(sorted(given)).item()
            if key not in self.library.audit(audit["audit_id"]).waiting:
                given[key] = self.world.truth[key] = "a" if given[key] == "b" else "b"
                self.world.turned = True
                assert not self.library.answer_audit(audit["audit_id"], {key: given[key]}, changed=True)["withdrawals"]

    @rule(how=st.sampled_from(["label", "mislabel", "delete"]), rng=LUCK)
    def act_on_answers(self, how, rng):
        if audit := self.pick(rng):
            keys = rng.permutation(sorted(self.world.answers[audit["audit_id"]]))[:6].tolist()
            labels = {key: "ab"[(self.world.truth[key] == "b") != (how == "mislabel")] for key in keys}
            action = "DETACH DELETE n" if how == "delete" else "SET n.label = $labels[n.id]"
            if len(self.db.read("MATCH (n:Paper) WHERE n.label IS NULL AND n.east RETURN n")) > 20:
                self.db.write(f"MATCH (n:Paper) WHERE n.id IN keys($labels) {action}", labels=labels)
                self.biased = True

    @rule()
    def nodes_arrive(self):
        self.db.write("MATCH (n:Late) WITH n ORDER BY n.id LIMIT 8 REMOVE n:Late SET n:Paper")

    @rule(days=st.sampled_from([1, 1, 35, 65]))
    def time_passes(self, days):
        self.clock(days)

    @rule(command=st.sampled_from([("renew",), ("extend", "--size", 3)]), rng=LUCK)
    def tend(self, command, rng):
        if audit := self.pick(rng, standing=True):
            self.run("audit", command[0], audit["audit_id"], *command[1:], allowed=[0, 2])

    @rule()
    def clear_the_east(self):
        kept = {each["audit_id"] for each in self.audits() if each["scope"] is None or each["target"] != "label"}
        if any(run["task"]["scope"] is None for run in self.library.runs()):
            self.run("runs", "clear", *TASK, "--scope", "east", allowed=[0])
            self.world.answers = {audit: given for audit, given in self.world.answers.items() if audit in kept}

    @rule()
    def back_up_or_restore(self):
        if self.saved is None:
            self.saved = backup(self.db), copy.deepcopy(self.world)
        else:
            restore(self.db, self.saved[0])
            self.world, self.saved = self.saved[1], None

    @invariant()
    def every_surface_agrees_on_what_stands(self):
        runs = {run["id"]: run for run in self.library.runs()}
        raw = {
            row["id"]: row["holds"]
            for row in self.db.read("MATCH (r:GraphvalRun) RETURN r.id AS id, r.guaranteed AS holds")
        }
        for run in runs.values():
            status = run["standing"]["status"]
            if status != "unfinished":
                assert (status == "guaranteed") == run["result"].get("guaranteed", False)
                assert status == "lapsed" or (status == "guaranteed") == bool(raw[run["id"]])
        for run in list(runs.values())[:1]:
            stands = run["standing"]["status"] == "guaranteed"
            if run["kind"] == "validate" and run["status"] == "complete":
                assert stands == (not self.cli("runs", "show", run["id"]).stdout.startswith("No guarantee"))
            page = self.library.report(run["id"])
            assert stands or not any(
                f"<title>{BADGES[name]}:" in page for name in ("met", "guaranteed", "weak", "over")
            )
        holding = {run["series"]: run for run in runs.values() if "series" in run} | runs
        for node, target in itertools.product(written(self.db).values(), ("label", "label_by_llm")):
            if name := node.get(f"gv_{target}_run") or node.get(f"gv_{target}_series"):
                run = holding[name]
                promises = f"gv_{target}_error_bound" in node or node.get(f"gv_{target}_accepted")
                assert (
                    not promises
                    or run["standing"]["status"] in ("guaranteed", "lapsed", "unfinished")
                    or run.get("to_strip")
                )
                rivals = (
                    each
                    for each in runs.values()
                    if (each["target"], each["task"]["scope"]) == (target, run["task"]["scope"])
                )
                assert not any(
                    each["standing"]["in_graph"] and each is not run for each in rivals if not each["task"]["scope"]
                )

    @invariant()
    def no_figure_that_stands_is_under_the_truth(self):
        stated = [
            (run["id"], run["result"]) for run in self.library.runs() if run["standing"]["status"] == "guaranteed"
        ]
        stated = [each for each in stated if each[1]["basis"] == "audit" or not hasattr(self, "biased")]
        for audit in self.audits():
            assert (audit["standing"]["status"] == "guaranteed") == audit.get("guaranteed", False)
            if audit.get("guaranteed") and not self.world.turned:
                stated.append((audit["standing"]["run_id"], audit))
        for run_id, facts in stated:
            for each in facts["statements"] if run_id in self.world.totals else ():
                assert each["value"] >= self.world.totals[run_id][each["name"]] or not each["of"], (run_id, each)

    @invariant()
    def no_answer_is_lost(self):
        for audit_id, given in self.world.answers.items():
            assert self.library.audit(audit_id).answers == given


def test_any_story(db, cli, tmp_path, clock):
    folders, stories = (
        (tmp_path / str(number) for number in itertools.count()),
        int(os.environ.get("GRAPHVAL_STORIES", 8)),
    )
    run_state_machine_as_test(
        lambda: Story(db, cli, next(folders), clock),
        settings=settings(max_examples=stories, stateful_step_count=20, phases=[Phase.generate]),
    )
