"""Inline figures in one drawing. Matplotlib's tight box takes two, and a third to measure."""

import io
from base64 import b64encode
from collections.abc import Iterator
from typing import Any

import numpy as np
from IPython.core import pylabtools

MARGIN = 10  # pixels
_print_with_tight_box = pylabtools.print_figure


def draw_figures_once() -> None:
    pylabtools.print_figure = _print_figure


def _print_figure(figure: Any, **options: Any) -> Any:
    is_usual = options == {"fmt": "png", "base64": True, "bbox_inches": "tight"}
    if is_usual and figure.axes and hasattr(figure.canvas, "buffer_rgba"):
        figure.canvas.draw()
        if (pixels := _cropped_to_ink(figure)) is not None:
            from PIL import Image  # it comes with Matplotlib, and only figures need it

            file = io.BytesIO()
            Image.fromarray(pixels).save(file, "png", compress_level=2)
            return b64encode(file.getvalue()).decode()
    return _print_with_tight_box(figure, **options)


def _cropped_to_ink(figure: Any) -> Any:
    """None if something lies over or beyond the canvas's edge."""
    pixels = np.asarray(figure.canvas.buffer_rgba())
    colours = pixels.view(np.uint32)[..., 0]
    ink = colours != colours[0, 0]
    spans = []
    for line in (ink.any(axis=1), ink.any(axis=0)):
        if line[0] or line[-1] or not line.any():
            return None
        first, last = np.flatnonzero(line)[[0, -1]]
        spans.append(slice(max(first - MARGIN, 0), last + MARGIN + 1))
    corners = (part.get_window_extent().corners() for part in _movable_parts(figure))
    fits = all(figure.bbox.count_contains(each) == 4 for each in corners)
    return pixels[tuple(spans)] if fits else None


def _movable_parts(figure: Any) -> Iterator[Any]:
    yield from (*figure.axes, *figure.legends, *figure.texts)
    for axes in figure.axes:
        yield from (*filter(None, [axes.get_legend()]), *axes.texts, *axes.tables, *axes.child_axes)
        labels = (axes.title, axes.xaxis.label, axes.yaxis.label)
        yield from (label for label in labels if label.get_text())
        # The edge may pass between the words of a long tick label, and meet no ink.
        ticks = (tick.label1 for tick in (*axes.xaxis.majorTicks, *axes.yaxis.majorTicks))
        yield from (label for label in ticks if " " in label.get_text())
