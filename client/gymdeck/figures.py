"""Curves as a Plotly figure."""

import html
from itertools import cycle

from gymdeck.messages.comparison import Curves

try:
    from plotly.colors import qualitative
    from plotly.graph_objects import Figure
except ImportError as error:
    raise ImportError("Figures need Plotly: pip install plotly") from error


def figure_of(curves: Curves) -> Figure:
    figure = Figure()
    for band, colour in zip(curves.bands, cycle(qualitative.Dark2)):
        # Plotly reads tags in any label.
        name = html.escape(f"{band.label} (n = {band.recorded})", quote=False)
        style = {"mode": "lines", "legendgroup": name, "name": name, "line_color": colour}
        aside = style | {"showlegend": False, "hoverinfo": "skip"}
        edges = zip(curves.x, band.low, band.high, strict=True)
        if inside := [edge for edge in edges if None not in edge]:
            x, low, high = zip(*inside, strict=True)
            outline = {"x": x + x[::-1], "y": low + high[::-1], "fill": "toself"}
            figure.add_scatter(**outline, **aside, line_width=0, opacity=0.35)
        for seed in band.seeds:
            figure.add_scatter(x=curves.x, y=seed.y, **aside, line_width=1, opacity=0.4)
        whole = [
            y if n == band.recorded else None for y, n in zip(band.center, band.n, strict=True)
        ]
        if whole != band.center:
            figure.add_scatter(x=curves.x, y=band.center, **aside, line_dash="dot", line_width=1)
        figure.add_scatter(x=curves.x, y=whole, **style)
    figure.update_layout(
        template="plotly_white",
        hovermode="x unified",
        showlegend=True,
        xaxis_title=curves.axis,
        yaxis_title=html.escape(curves.key, quote=False),
    )
    return figure
