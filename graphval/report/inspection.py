"""What `inspect` found, as terminal text."""

from graphval.report import wording
from graphval.report.terminal import say, show_pairs, show_table, show_warnings
from graphval.report.wording import Facts


def show_survey(facts: Facts) -> None:
    if not facts["node_labels"]:
        say("The database is empty. Fill it with `graphval load`, or try `graphval demo`.")
        return
    say(f"Relationship types: {', '.join(facts['relationships']) or '(none)'}")
    rows = [
        {
            "node_label": row["node_label"],
            "nodes": row["nodes"],
            "likely_keys": ", ".join(row["keys"][:3]),
            "likely_targets": ", ".join(map(_target, row["targets"][:4])),
        }
        for row in facts["node_labels"]
    ]
    show_table(rows, most=100)
    say(facts["next"] and f"\nNext: {facts['next']}", "bold")


def show_inspection(facts: Facts) -> None:
    say("{nodes:,} nodes and {links:,} links; {labelled:,} labelled and {working:,} working.".format_map(facts), "bold")
    for problem in facts["problems"]:
        say(f"Problem: {problem}", "red")
    hubs = ", ".join(f"{hub['key']} ({hub['neighbours']:,})" for hub in facts["hubs"])
    check = facts["check"]
    verdict = wording.check_summary({"check": check, "detail": facts})
    show_pairs(
        [
            ("Out of scope", f"{facts['out_of_scope']:,} nodes" if facts["out_of_scope"] else None),
            ("Neighbours", f"median {facts['median_neighbours']:g}; {facts['isolated']:,} nodes have none"),
            ("Hubs", hubs),
            ("Unreachable", f"{facts['unreachable']:,} working nodes have no path from a labelled one"),
            ("Features", ", ".join(f"{row['feature']} ({row['kind']})" for row in facts["features"]) or None),
            ("Check", f"{verdict} {wording.standout(check)}" if check["objects"] else verdict),
            ("Audit", facts["audit_id"]),
        ]
    )
    for table in ("classes", "cohorts", "relationships"):
        show_table(facts[table])
    show_warnings(facts["warnings"])
    say(f"\nNext{', once that is mended' if facts['problems'] and facts['working'] else ''}: {facts['next']}", "bold")


def _target(target: Facts) -> str:
    return f"{target['name']} ({target['classes']} classes, {target['labelled_share']:.0%} known)"
