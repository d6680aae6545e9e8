"""Inline figures in one drawing. Matplotlib's tight box takes two, and a third to measure."""

import io
import os
from base64 import b64encode
from collections.abc import Iterator
from typing import Any

import numpy as np
from IPython.core import pylabtools

MARGIN = 10  # pixels
SPARE_INCHES = 0.4  # round the figure, for the labels that a small one has no room for
_print_with_tight_box = pylabtools.print_figure


def draw_figures_once() -> None:
    pylabtools.print_figure = _print_figure


def _print_figure(figure: Any, **options: Any) -> Any:
    is_usual = options == {"fmt": "png", "base64": True, "bbox_inches": "tight"}
    is_usual = is_usual and bool(figure.axes) and hasattr(figure.canvas, "buffer_rgba")
    if is_usual and _draw_whole(figure) and (pixels := _cropped_to_ink(figure)) is not None:
        from PIL import Image  # it comes with Matplotlib, and only figures need it

        file = io.BytesIO()
        Image.fromarray(pixels).save(file, "png", compress_level=2)
        return b64encode(file.getvalue()).decode()
    return _print_with_tight_box(figure, **options)


def _draw_whole(figure: Any) -> bool:
    """False if a part lies beyond the canvas."""
    fits: list[bool] = []

    def measure(_: object) -> None:
        corners = (part.get_window_extent().corners() for part in _movable_parts(figure))
        fits.extend(figure.bbox.count_contains(each) == 4 for each in corners)

    listener = figure.canvas.mpl_connect("draw_event", measure)
    if figure.get_layout_engine():
        figure.canvas.draw()
    else:
        room = figure.bbox_inches.padded(SPARE_INCHES)
        as_set = {"dpi": figure.dpi, "facecolor": "auto", "edgecolor": "auto"}
        figure.canvas.print_figure(os.devnull, format="rgba", bbox_inches=room, **as_set)
    figure.canvas.mpl_disconnect(listener)
    return all(fits)


def _cropped_to_ink(figure: Any) -> Any:
    """None if there is ink on the canvas's edge."""
    pixels = np.asarray(figure.canvas.buffer_rgba())
    colours = pixels.view(np.uint32)[..., 0]
    ink = colours != colours[0, 0]
    spans = []
    for line in (ink.any(axis=1), ink.any(axis=0)):
        if line[0] or line[-1] or not line.any():
            return None
        first, last = np.flatnonzero(line)[[0, -1]]
        spans.append(slice(max(first - MARGIN, 0), last + MARGIN + 1))
    return pixels[tuple(spans)]


def _movable_parts(figure: Any) -> Iterator[Any]:
    legends = (*figure.legends, *(axes.get_legend() for axes in figure.axes))
    yield from (legend.get_frame() for legend in legends if legend)  # placed already, by drawing
    yield from (*figure.axes, *figure.texts)
    for axes in figure.axes:
        yield from (*axes.texts, *axes.tables, *axes.child_axes)
        labels = (axes.title, axes.xaxis.label, axes.yaxis.label)
        yield from (label for label in labels if label.get_text())
        # The edge may pass between the words of a long tick label, and meet no ink.
        ticks = (tick.label1 for tick in (*axes.xaxis.majorTicks, *axes.yaxis.majorTicks))
        yield from (label for label in ticks if " " in label.get_text())
