"""`graphval load`."""

import json
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from graphval.base.errors import InputError
from graphval.cli.options import AsJson, ConnectionOptions, in_panel


def _files(text: str, **settings: Any) -> Any:
    return in_panel("Reading the files", text, **settings)


def _stored(text: str, flag: str) -> Any:
    return in_panel("Data that is already there", text, flag)


@dataclass(frozen=True)
class LoadOptions:
    node_label: Annotated[str | None, typer.Option(help="The node label to give the nodes, such as Paper.")] = None
    relationship: Annotated[str | None, typer.Option(help="The links' type. Default: :TYPE, else LINKS_TO.")] = None
    key: Annotated[str, typer.Option(help="The column, and so the property, that identifies a node.")] = "id"
    unknown_nodes: Annotated[
        str | None, typer.Option(help="For links to unknown nodes: refuse (the default), create or skip.")
    ] = None
    target_node_label: Annotated[str | None, typer.Option(help="The node label of the targets, if another.")] = None
    link: Annotated[
        list[str] | None,
        typer.Option(help="Make and link a node for each value of a column. Repeatable.", metavar="COLUMN=Label"),
    ] = None
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what the files hold, with no database.")] = False
    replace: Annotated[bool, _stored("First delete what earlier loads created.", "--replace")] = False
    discard_added: Annotated[
        bool, _stored("Let --replace delete properties and node labels that were added since.", "--discard-added")
    ] = False
    append: Annotated[bool, _stored("Add links even between nodes that have one.", "--append")] = False
    add_to_existing: Annotated[bool, _stored("Use a node label that is not graphval's.", "--add-to-existing")] = False
    source_column: Annotated[str | None, _files("The column of each link's source.")] = None
    target_column: Annotated[str | None, _files("The column of each link's target.")] = None
    node_columns: Annotated[str | None, _files("Names for nodes with no header, such as id,label.")] = None
    edge_columns: Annotated[str | None, _files("Names for edges with no header, such as source,target,time.")] = None
    column_type: Annotated[
        list[str] | None, _files("text, integer, number, boolean, tokens or vector. Repeatable.", metavar="NAME=TYPE")
    ] = None
    decimal: Annotated[str | None, _files("The decimal mark, a point or a comma, where it is in doubt.")] = None
    encoding: Annotated[str | None, _files("Such as cp1252 or utf-16. Default: UTF-8.")] = None

    def keywords(self) -> dict[str, Any]:
        if self.node_label is None and not self.dry_run:
            raise InputError("Give the nodes a node label with --node-label, such as Paper.")
        lists = {"node_columns": self.node_columns, "edge_columns": self.edge_columns}
        linked = {text.rpartition("=")[0]: text.rpartition("=")[2] for text in self.link or ()}
        if "" in linked or "" in linked.values():
            raise InputError("--link takes a column and the node label for its values, such as customer=Customer.")
        return vars(self) | {
            "link": linked,
            "node_label": "Node" if self.node_label is None else self.node_label,
            "column_type": {text.rpartition("=")[0]: text.rpartition("=")[2] for text in self.column_type or ()},
            **{option: text and [name.strip() for name in text.split(",")] for option, text in lists.items()},
        }


def load(
    options: LoadOptions,
    connection: ConnectionOptions,
    nodes: Annotated[Path | None, typer.Argument(help="A table of nodes, or a graph file such as GraphML.")] = None,
    edges: Annotated[Path | None, typer.Argument(help="A table of links between them.")] = None,
    edges_alone: Annotated[Path | None, typer.Option("--edges", help="Links whose ends become the nodes.")] = None,
    as_json: AsJson = False,
) -> None:
    """Load a network from files into Neo4j. A repeat does nothing, and an interrupted load resumes."""
    from graphval.store.load.run import load as load_files

    if edges and edges_alone:
        raise InputError("There are two files of links. Give one, and load the other afterwards with --edges.")
    with ExitStack() as stack:
        report = load_files(
            lambda: stack.enter_context(connection.open()),
            nodes,
            edges or edges_alone,
            **options.keywords(),
        )
    print(json.dumps(report.to_dict()) if as_json else report)
