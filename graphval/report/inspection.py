"""What `inspect` found, as terminal text."""

from graphval.report import wording
from graphval.report.terminal import say, show_pairs, show_table, show_warnings
from graphval.report.wording import Facts

_MOST_FEATURES = 12


def show_survey(facts: Facts) -> None:
    if not facts["node_labels"]:
        say("The database is empty. Fill it with `graphval load`, or try `graphval demo`.")
        return
    rows = [
        {
            "node_label": row["node_label"],
            "nodes": row["nodes"],
            "likely_keys": ", ".join(row["keys"][:3]),
            "could_be_predicted": ", ".join(map(_target, row["targets"][:4])),
        }
        for row in facts["node_labels"]
    ]
    show_table(rows, most=100)
    show_table([row | {"properties": ", ".join(row["properties"])} for row in facts["joins"]], most=100)
    show_warnings(facts.get("warnings", []))
    say(facts.get("advice") and f"\n{facts['advice']}")
    if not facts["next"]:
        say("\nNo property's name says that it is the class, and only you know what is to be predicted.")
    say(f"\nNext: {facts['next'] or 'graphval inspect --node-label LABEL --target PROPERTY --key KEY'}", "bold")


def show_inspection(facts: Facts) -> None:
    say(
        "{nodes:,} nodes and {links:,} links; {labelled:,} labelled and {working:,} unlabelled.".format_map(facts),
        "bold",
    )
    for problem in facts["problems"]:
        say(f"Problem: {problem}", "red")
    hubs = ", ".join(f"{hub['key']} ({hub['neighbours']:,})" for hub in facts["hubs"] if hub["neighbours"]) or None
    check = facts["check"]
    verdict = wording.check_summary({"check": check, "detail": facts})
    show_pairs(
        [
            ("Out of scope", f"{facts['out_of_scope']:,} nodes" if facts["out_of_scope"] else None),
            ("Neighbours", f"median {facts['median_neighbours']:g}; {facts['isolated']:,} nodes have none"),
            ("Hubs", hubs),
            ("Unreachable", f"{facts['unreachable']:,} unlabelled nodes have no path from a labelled one"),
            ("Features", _features(facts["features"])),
            ("Check", f"{verdict} {wording.standout(check)}" if check["objects"] else verdict),
            ("Audit", facts["audit_id"]),
        ]
    )
    for table in ("classes", "cohorts", "relationships"):
        show_table(facts[table])
    _show_proposal(facts)
    show_warnings(facts["warnings"])
    say(facts["advice"] and f"\n{facts['advice']}")
    say(f"\nNext{', once that is mended' if facts['problems'] and facts['working'] else ''}: {facts['next']}", "bold")


def _show_proposal(facts: Facts) -> None:
    others = [*facts["other_features"], *facts["other_links"], *facts["other_aggregates"]]
    if others:
        say("\nThe task could also use these.", "bold")
    figures = ("pairs", "nodes_linked", "homophily", "beyond_chance", "proposed")
    show_table(
        [{"links": f"{row['option']} {row['value']}"} | {n: row[n] for n in figures} for row in facts["other_links"]]
    )
    show_table(facts["other_aggregates"])
    show_table(facts["other_features"], most=40)
    if "saved" in facts:
        say(f"\nSaved the task, with what is proposed, in {facts['saved']}.")
    elif any(row["proposed"] for row in others):
        say("\nAdd --out task.toml to save the task with what is proposed, and then give --config task.toml.")


def _features(rows: list[Facts]) -> str | None:
    named = ", ".join(f"{row['feature']} ({row['kind']})" for row in rows[:_MOST_FEATURES])
    return named + (f" and {len(rows) - _MOST_FEATURES:,} more" if len(rows) > _MOST_FEATURES else "") or None


def _target(target: Facts) -> str:
    return f"{target['name']} ({target['classes']} classes, {target['labelled_share']:.0%} known)"
