"""Options that several commands share. Nothing heavy is imported until a command runs."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from graphval.classifiers.registry import ClassifierOptions
    from graphval.workflows.database import Database

Seed = Annotated[int, typer.Option(min=0, help="The same data and seed give the same result.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object instead of text.")]
Write = Annotated[bool, typer.Option("--write", help="Store the result in Neo4j.")]
ClassifierName = Annotated[
    str,
    typer.Option(
        help="A short name such as auto, wvrn, vote, bp, smooth, logistic-ica or rrf-ica; or an import path.",
        rich_help_panel="Classifier",
    ),
]
Positive = Annotated[str | None, typer.Option(help="The class of interest, such as fraud.")]
Top = Annotated[int | None, typer.Option(metavar="K", help="Flag the K nodes most likely to be --positive.")]
Delta = Annotated[float, typer.Option(help="The chance that the guarantee is wrong.")]
Out = Annotated[Path | None, typer.Option(help="Save the predictions as CSV, TSV or Parquet.")]
AddLabels = Annotated[
    bool,
    typer.Option("--add-labels", help="With --write: add a node label per predicted class, for Browser's colours."),
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run the fits on this Dask cluster, not on local cores.")
]


def in_panel(panel: str, text: str, *flags: str, **settings: Any) -> Any:
    """An option shown under the heading `panel` in the help."""
    return typer.Option(*flags, help=text, rich_help_panel=panel, show_default=False, **settings)


@dataclass(frozen=True)
class ConnectionOptions:
    uri: Annotated[str | None, in_panel("Neo4j", "Address. Default: NEO4J_URI, else the local server.")] = None
    username: Annotated[str | None, in_panel("Neo4j", "Default: NEO4J_USERNAME, else neo4j.")] = None
    password: Annotated[str | None, in_panel("Neo4j", "Prefer NEO4J_PASSWORD: other users can see options.")] = field(
        default=None, repr=False
    )
    database: Annotated[str | None, in_panel("Neo4j", "Default: NEO4J_DATABASE, else your home database.")] = None
    env_file: Annotated[Path | None, in_panel("Neo4j", "A file of NEO4J_* settings, such as Aura's.")] = None

    def connect(self) -> "Database":
        from graphval.workflows.database import connect

        return connect(**vars(self))


@dataclass(frozen=True)
class ModelOptions:
    inference: Annotated[str | None, in_panel("Classifier", "For a learner: none, ica, gibbs or relaxation.")] = None
    parameter: Annotated[
        list[str] | None,
        in_panel("Classifier", "A parameter of the classifier. Repeatable.", metavar="NAME=VALUE"),
    ] = None
    class_weight: Annotated[
        list[str] | None, in_panel("Classifier", "`balanced`, or CLASS=WEIGHT. Repeatable.", metavar="WEIGHT")
    ] = None
    threshold: Annotated[
        float | None, in_panel("Classifier", "Predict the --positive class from this probability up.")
    ] = None

    def keywords(self) -> "ClassifierOptions":
        """These options as the library's keyword arguments."""
        from graphval.classifiers.registry import ClassifierOptions

        weights = self.class_weight
        return ClassifierOptions(
            inference=self.inference,
            parameters=_pairs("--parameter", self.parameter),
            class_weight="balanced" if weights == ["balanced"] else _pairs("--class-weight", weights),
            threshold=self.threshold,
        )


@dataclass(frozen=True)
class LimitOptions:
    max_error: Annotated[float | None, in_panel("Limits (exit 3)", "On the error rate, such as 0.05.")] = None
    max_false_alarms: Annotated[int | None, in_panel("Limits (exit 3)", "On nodes wrongly flagged --positive.")] = None
    max_misses: Annotated[int | None, in_panel("Limits (exit 3)", "On --positive nodes that are not flagged.")] = None
    min_precision: Annotated[float | None, in_panel("Limits (exit 3)", "On the share of flags that are right.")] = None
    min_recall: Annotated[float | None, in_panel("Limits (exit 3)", "On the share of --positive nodes flagged.")] = None


def _pairs(option: str, texts: list[str] | None) -> dict[str, Any] | None:
    """NAME=VALUE texts as a mapping. A value is a Python literal where it reads as one, and otherwise text."""
    import ast

    from graphval.base.errors import InputError

    pairs: dict[str, Any] = {}
    for text in texts or ():
        name, equals, value = text.rpartition("=")
        if not equals:
            raise InputError(f"{option} takes NAME=VALUE, not `{text}`.")
        try:
            pairs[name] = ast.literal_eval({"true": "True", "false": "False"}.get(value, value))
        except (ValueError, SyntaxError):
            pairs[name] = value
    return pairs or None
