"""An evaluation's curves over the share labelled, a panel per protocol."""

import math
import tempfile
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from graphval.base.errors import InputError, require_choice
from graphval.evaluation.metrics import METRICS, TITLES
from graphval.evaluation.runner import BASELINE, WITHOUT_INFERENCE

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Colours that colour-blind readers can tell apart, each with its own line and marker for print.
_STYLES = {"": ("#0072B2", "-", "o"), WITHOUT_INFERENCE: ("#E69F00", "--", "s"), BASELINE: ("#777777", ":", ".")}
_RIVALS = [("#0072B2", "-", "o"), ("#E69F00", "--", "s"), ("#009E73", "-.", "^"), ("#CC79A7", "-", "D")]
_WARNING = "#B2182B"


def check_figure(path: Path, metric: str) -> None:
    """Refuse now what `save_figure` would refuse after the work."""
    require_choice("--metric", metric, METRICS)
    if path.suffix.lower() not in (".png", ".svg", ".pdf") or path.is_dir():
        raise InputError(f"Cannot draw to {path}. Name a file that ends in .png, .svg or .pdf.")
    try:
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise _unwritable(path, error) from error


def save_figure(drawing: "Figure", path: Path, metric: str) -> None:
    check_figure(path, metric)
    try:
        drawing.savefig(path, dpi=130)
    except OSError as error:
        raise _unwritable(path, error) from error


def figure(summary: "pd.DataFrame", name: str, metric: str) -> "Figure":
    from graphval.evaluation.shown_figure import ShownFigure

    sweeps = list(summary.groupby("protocol", sort=False))
    columns = len(sweeps) if len(sweeps) < 4 else math.ceil(math.sqrt(len(sweeps)))
    rows = math.ceil(len(sweeps) / columns)
    drawing = ShownFigure(figsize=(max(6.8, 4.2 * columns), 3.0 * rows + 1.0), layout="constrained")
    panels = list(drawing.subplots(rows, columns, sharey=True, squeeze=False).flat)
    for panel, (protocol, sweep) in zip(panels, sweeps, strict=False):
        _draw(panel, protocol, sweep, metric)
    for panel in panels[len(sweeps) :]:
        panel.remove()

    twin = WITHOUT_INFERENCE + metric in summary
    names = ["with collective inference", "without"] if twin else [name]
    names = list(summary["classifier"].unique()) if "classifier" in summary else names
    lines = panels[0].get_lines()
    legend = drawing.legend(lines, [*names, "most common class"], loc="outside lower center", ncols=3, frameon=False)
    for text in legend.get_texts():
        text.set_parse_math(False)
    drawing.suptitle(f"{name}: mean and standard deviation over trials", fontsize="medium", parse_math=False)
    drawing.supylabel(TITLES[metric], fontsize="medium")
    return drawing


def _draw(panel: "Axes", protocol: str, sweep: "pd.DataFrame", metric: str) -> None:
    curves = [(sweep, prefix, style) for prefix, style in _STYLES.items() if prefix + metric in sweep]
    if "classifier" in sweep:
        parts = [part for _, part in sweep.groupby("classifier", sort=False)]
        curves = [(part, "", style) for part, style in zip(parts, cycle(_RIVALS))]
        curves.append((parts[0], BASELINE, _STYLES[BASELINE]))
    for rows, prefix, (colour, line, marker) in curves:
        mean, spread = rows[prefix + metric], rows[f"{prefix}{metric}_sd"]
        panel.plot(rows.share, mean, color=colour, linestyle=line, marker=marker, markersize=4)
        if len(rows) > 1:
            panel.fill_between(rows.share, mean - spread, mean + spread, color=colour, alpha=0.15, linewidth=0)
        else:
            panel.vlines(rows.share, mean - spread, mean + spread, color=colour)
    if sweep[metric].isna().all():
        panel.text(0.5, 0.5, f"{TITLES[metric]} is undefined", transform=panel.transAxes, ha="center")
    if sweep.leaky.any():
        panel.set_title(f"{protocol} (LEAKY)", color=_WARNING)
        panel.set_facecolor("#FDF3F1")
    else:
        panel.set_title(protocol)
    panel.set(xlim=(-0.03, 1), xlabel="share labelled")
    panel.grid(alpha=0.3)
    panel.spines[["top", "right"]].set_visible(False)


def _unwritable(path: Path, error: OSError) -> InputError:
    return InputError(f"Cannot write {path}: {error.strerror}. Name a file in a folder that you may write to.")
