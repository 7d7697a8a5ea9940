"""`graphval generate`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from graphval.base.errors import InputError
from graphval.cli.options import AsJson, Seed


def generate(
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="Where nodes, edges and truth go.")] = Path("generated"),
    case: Annotated[str, typer.Option(help="plain, or fraud: accounts, transfers and rings.")] = "plain",
    nodes: Annotated[int, typer.Option(help="How many nodes.")] = 10_000,
    links: Annotated[int | None, typer.Option(help="How many links. Default: five a node.")] = None,
    classes: Annotated[str | None, typer.Option(help="A count, or names such as red,blue. Default: 2.")] = None,
    shares: Annotated[str | None, typer.Option(help="Each class's share, such as 0.9,0.1. Default: equal.")] = None,
    homophily: Annotated[float | None, typer.Option(help="The share of links within a class. Default: 0.8.")] = None,
    attributes: Annotated[int | None, typer.Option(help="How many numeric attributes. Default: 3.")] = None,
    noise: Annotated[float, typer.Option(help="The standard deviation of the attributes' noise.")] = 1.0,
    labelled: Annotated[float, typer.Option(help="The share of nodes whose class is shown.")] = 0.2,
    labelling: Annotated[str, typer.Option(help="uniform, or leads: a snowball from the rarest class.")] = "uniform",
    format: Annotated[str, typer.Option(help="csv, csv.gz, tsv, tsv.gz or parquet.")] = "csv",
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Write a synthetic network as files, with every node's true class in a separate one."""
    from graphval.synthetic import generate as generator

    try:
        fractions = [float(share) for share in shares.split(",")] if shares else None
    except ValueError:
        raise InputError(f"--shares is `{shares}`. Give numbers between commas, such as 0.9,0.1.") from None
    names = [name.strip() for name in classes.split(",")] if classes else None
    network = generator.generate(
        case=case,
        nodes=nodes,
        links=links,
        classes=int(classes) if classes and classes.isdecimal() else names,
        shares=fractions,
        homophily=homophily,
        attributes=attributes,
        noise=noise,
        labelled=labelled,
        labelling=labelling,
        seed=seed,
    )
    files = {name: str(path) for name, path in network.write(out, format).items()}
    links, shown = len(network.edges), int(network.nodes["label"].count())
    if as_json:
        counts = {"nodes": nodes, "links": links, "labelled": shown, "homophily": network.homophily}
        print(json.dumps(counts | {"seed": seed, "files": files}))
        return
    within = "" if network.homophily is None else f", {network.homophily:.1%} of them within a class"
    print(f"{files['nodes']}: {nodes:,} nodes, {shown:,} of them labelled")
    print(f"{files['edges']}: {links:,} links{within}")
    print(f"{files['truth']}: every node's class")
