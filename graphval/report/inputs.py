"""What a run was given to learn from, in words."""

from graphval.bounds.wording import Facts

_DIRECTIONS = {"undirected": "in either direction", "out": "outgoing only", "in": "incoming only"}
# Properties that are read for another purpose than as features. A task of format 1 lacks the later ones.
_ROLES = {
    "weight": "weighs the links",
    "scope": "sets the scope",
    "cohort": "names the cohorts",
    "working_probability": "is the chance of having no label",
    "by": "names the groups",
    "value": "is what a miss costs",
    "time": "dates the nodes",
    "link_time": "dates the links",
    "label_time": "dates the labels",
}


def inputs(task: Facts) -> dict[str, str]:
    """A line under each heading that the task has something for."""
    if task.get("predictions"):
        sure = f", with its confidence in {task['confidence']}" if task.get("confidence") else ""
        seen = {None: "not said", "none": "none"}.get(
            task.get("trained_on"), f"those marked by {task.get('trained_on')}"
        )
        return {"Predictions": f"another tool's, in {task['predictions']}{sure}", "Labels it saw": seen}
    listed = {name: ", ".join(task.get(name) or ()) for name in ("feature", "aggregate", "relationship", "via", "path")}
    every = "" if task.get("link_query") else f"every relationship between :{task['node_label']} nodes"
    types = listed["relationship"] or every
    lines = {
        "Features": listed["feature"] or "none",
        "Aggregates": listed["aggregate"],
        "Links": types and f"{types}, {_DIRECTIONS[task['direction']]}",
        "Linked by sharing": listed["via"],
        "Linked along": listed["path"],
        "Linked by the query": task.get("link_query"),
        "As of": task.get("as_of"),
        "Also read": "; ".join(f"{task[name]} {role}" for name, role in _ROLES.items() if task.get(name)),
    }
    return {heading: line for heading, line in lines.items() if line}


def left_out(task: Facts) -> str:
    """A run does not record the names of what it never read, so this can only say what kind of thing that is."""
    if task.get("predictions"):
        return "graphval does not know what that tool was given."
    text = "No other property was given to the classifier as a feature"
    if task.get("link_query"):
        text += ", though the query can read anything"
    elif task.get("relationship"):
        text += ", and no other relationship as a link"
    if task.get("via") or task.get("path"):
        text += f". Hubs that join more than {task['max_hub']:,} nodes were left out"
    return text + "."
