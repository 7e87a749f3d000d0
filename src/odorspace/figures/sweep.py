"""Results against the parameters that were varied."""

import pandas as pd
from matplotlib.figure import Figure

from odorspace.figures import style


def sweep_figure(table: pd.DataFrame, varied: list[str], plotted: list[str]) -> Figure:
    """A panel for each result: the first parameter across, and a line for each set of the rest."""
    across, *others = varied
    columns = min(len(plotted), 3)
    rows = -(-len(plotted) // columns)
    figure, grid = style.subplots(rows, columns, height=2.2 * rows + 0.5, squeeze=False)
    numeric = pd.api.types.is_numeric_dtype(table[across])
    table = table.sort_values(across) if numeric else table.astype({across: str})
    lines = list(table.groupby(others, sort=False)) if others else [((), table)]
    for axes, result in zip(grid.flat, plotted, strict=False):
        for number, (chosen, line) in enumerate(lines):
            label = ", ".join(
                f"{name} = {value}" for name, value in zip(others, chosen, strict=True)
            )
            look = {"marker": style.category_marker(number), "linestyle": "-" if numeric else ""}
            axes.plot(line[across], line[result], label=label, **look)
        axes.set(xlabel=across, ylabel=result.replace(".", ".\n", result.count(".") > 2))
    for axes in grid.flat[len(plotted) :]:
        axes.set_axis_off()
    if others:
        figure.legend(
            *grid.flat[0].get_legend_handles_labels(), loc="outside upper center", ncols=3
        )
    return figure
