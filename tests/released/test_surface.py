"""What each release exposed. A later one may add to the lists in this folder's JSON files, and take nothing away.

Each file is `surface()` as run on the commit that it is named after, less what the manual calls private (see
`OF_AN_AUDIT`) and the documents that tests/formats covers. None is ever rewritten: a later release pins a
file of its own.
"""

import dataclasses
import inspect
import json
from pathlib import Path

import typer

import graphval as gv
from graphval.cli.main import app

# The default is now worked out from the other settings, and naming either value still does what it did.
CHANGED = {"validate --predict-with = all-labels", "validate(predict_with='all-labels')"}
# A record has this only when labels are advised, and the release advised more than this network has nodes.
CHANGED |= {"runs list.runs.labels_needed", "GraphvalRun.labels_needed"}
# Since d3b9249 the manual names these as an audit's public members, beside the keys of its `to_dict`.
OF_AN_AUDIT = {"answer", "answers", "close", "extend", "sheet", "to_dict", "waiting"}
# These have gained a default.
CHANGED |= {"compare --against = required", "compare(against)", "evaluate().plot(path)", "Evaluation.plot(path)"}
RELEASES = ("c041928", "d3b9249")


def signature(name, function):
    """A line for each parameter, and one for the position of each that can be given without its name."""
    for at, each in enumerate(inspect.signature(function).parameters.values()):
        if not each.name.startswith("_") and each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL):
            default = "" if each.default is each.empty else f"={each.default!r}"
            yield f"{name}({each.name}{default})"
            if each.kind is each.POSITIONAL_OR_KEYWORD:
                yield f"{name}({each.name} at {at})"


def members(name, thing):
    kind = thing if isinstance(thing, type) else type(thing)
    fields = [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    for member in {*dir(kind), *fields} - set(dir(Exception)):
        if not member.startswith("_"):
            yield f"{name}.{member}"
            if inspect.isfunction(getattr(kind, member, None)):
                yield from signature(f"{name}.{member}", getattr(kind, member))


def library(db, made):
    for name in gv.__all__:
        yield name
        thing = getattr(gv, name)
        if inspect.isfunction(thing) or thing in (gv.Task, gv.Inference):
            yield from signature(name, thing)
        if isinstance(thing, type):
            yield from members(name, thing)
            yield from (f"{name} is a {base.__name__}" for base in thing.__mro__)
    network = db.snapshot(gv.Task(node_label="Paper", target="label"))
    result = gv.validate(network, "vote", positive="a")
    audit = gv.draw_audit(result, size=5)
    received = {
        "connect()": db,
        "generate()": made,
        "classify()": gv.classify(network, "vote"),
        "validate()": result,
        "draw_audit()": audit,
        "evaluate()": gv.evaluate(network, "vote", shares=[0.5], trials=2),
        "compare()": gv.compare(network, "vote", against="prior"),
        "write()": db.write(result),
        "replay()": gv.replay(result.run_id),
    }
    for name, thing in received.items():
        yield from members(name, thing)
    yield from standing_audit(result, made.truth.set_index("id")["label"])
    yield from members("explain()", gv.explain(result, result.predictions.index[0]))
    yield from (f"next_to_label()[{column}]" for column in gv.next_to_label(network, 3, "vote"))
    yield from (f"predictions[{column}]" for column in result.predictions)
    yield from (f"sheet[{column}]" for column in audit.sheet)


def standing_audit(result, truth):
    audit = gv.start_audit(result, size=20, seed=0)
    yield from (f"start_audit().sheet[{column}]" for column in audit.sheet)
    audit = audit.answer(truth[audit.sheet["key"]])
    yield from (f"start_audit().{name}" for name in {*OF_AN_AUDIT, *audit.to_dict()} if hasattr(audit, name))
    yield from signature("start_audit().answer", type(audit).answer)


def commands(group, path=""):
    for name, command in group.commands.items():
        yield f"{path}{name}"
        if hasattr(command, "commands"):
            yield from commands(command, f"{name} ")
        for option in command.params:
            for flag in (*option.opts, *option.secondary_opts):
                yield f"{path}{name} {flag} = {'required' if option.required else option.default}"


def keys(path, value):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield f"{path}.{key}"
            yield from keys(f"{path}.{key}", inner)
    elif isinstance(value, list):
        for inner in value:
            yield from keys(path, inner)


def outputs(cli, made, folder):
    """Each command's exit code and JSON keys."""
    task = "--node-label Paper --target label"
    vote = f"{task} --classifier vote"
    (folder / "jobs.toml").write_text('[[task]]\nnode_label = "Paper"\ntarget = "label"\nclassifier = "vote"\n')
    for line in (
        "generate --nodes 50 --out FOLDER/other",
        "load FOLDER/nodes.csv FOLDER/edges.csv --node-label Paper",
        "inspect",
        f"inspect {task} --feature x1",
        f"features {task} --write",
        f"evaluate {vote} --share 0.5 --trials 2 --write",
        f"compare {vote} --against prior --write",
        f"classify {vote} --positive a --write",
        f"validate {vote} --max-error 0.001",
        f"validate {vote} --delta 2",
        f"validate {vote} --scope few --class a --class b --method worst-likely",
        f"validate {vote} --cohort half --positive a --write --add-labels",
        "audit draw --run latest --size 40 --out FOLDER/sheet.csv",
        "audit close latest --answers-property truth --max-error 0.9",
        f"validate {vote} --cohort half --positive a --write --add-labels --max-error 0.9",
        "job FOLDER/jobs.toml",
        "runs list",
        "runs show latest",
        "runs replay latest",
        "report latest --out FOLDER/page.html",
        f"browse {task}",
        "runs clear --node-label Other --target label",
        f"next {vote} --size 5 --out FOLDER/next.csv",
        f"validate {vote} --scope all --labels random --positive a --top 20 --by half --value amount --write",
        f"explain {made.nodes['id'][made.nodes['label'].isna()].iloc[0]} --run latest",
        f"validate {vote} --scope all --labels random --accept-at 0.45 --sets 0.3 --write",
        f"classify {vote} --scope all --positive a --write",
        "audit start --run latest --size 40 --seed 0 --out FOLDER/standing.csv",
        "audit extend latest --size 10 --out FOLDER/more.csv",
        "audit sheet latest --out FOLDER/waiting.csv",
        "audit answer latest --answers-property truth --max-error 0.9",
        f"validate {vote} --scope all --positive a --write --changed-only --keep-outside-scope",
        "audit list",
    ):
        done = cli(*(word.replace("FOLDER", str(folder)) for word in line.split()), "--json")
        yield f"{line} exits {done.exit_code}"
        yield from keys(line.split(" --")[0], json.loads(done.stdout or "{}"))


def surface(connection, cli, folder):
    made = gv.generate(nodes=300, classes=["a", "b"], labelled=0.5)
    few = made.nodes["label"].notna() | (made.nodes.index < 10)
    more = {"truth": made.truth["label"], "half": made.nodes.index % 2, "few": few, "all": True, "amount": 10}
    made.nodes.assign(**more).to_csv(folder / "nodes.csv", index=False)
    made.edges.to_csv(folder / "edges.csv", index=False)
    found = {"commands": set(commands(typer.main.get_command(app))), "stored": set()}

    def noting_what_is_stored(*words):
        """A later command may remove what an earlier one stored."""
        done = cli(*words)
        rows = connection.read("MATCH (n) UNWIND labels(n) AS label UNWIND keys(n) AS name RETURN DISTINCT label, name")
        found["stored"] |= {"{label}.{name}".format_map(row) for row in rows}
        return done

    found["outputs"] = set(outputs(noting_what_is_stored, made, folder))
    with gv.connect() as db:
        found["library"] = set(library(db, made))
    return found


def test_nothing_released_has_gone(db, cli, tmp_path):
    found = surface(db, cli, tmp_path)
    for release in RELEASES:
        for part, released in json.loads(Path(__file__).with_name(f"{release}.json").read_text()).items():
            assert sorted(set(released) - found[part] - CHANGED) == [], f"{part} of {release}"
