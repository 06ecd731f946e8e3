"""Bars or a border of one shade round a film, which are cut off before a model sees it.

Air beside the body can be just as flat, and stays. What tells a bar from air is a straight inner
edge, or a twin of the same width on the opposite side.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
Box = tuple[int, int, int, int]  # Left, top, right, bottom.

# Steps in brightness at a bar's edge, in grey levels averaged along it.
CLEAR_STEP, FAINT_STEP = 12.0, 1.0
# JPEG ripples the bar within the block that holds its edge: by a little, and a share of the step.
JPEG_BLOCK, RIPPLE, RIPPLE_SHARE = 8, 1.0, 0.08
MAX_RIPPLE = 5.0
STRAIGHT_SHARE, TWIN_SHARE = 0.5, 0.25
MAX_BLUR = 2  # Pixels by which JPEG may move a faint edge.
MAX_RIM = 0.03  # Of the film's width or height.
MAX_LAYERS = 3  # Such as a white border round black bars.
MIN_SIDE = 16


@dataclass(frozen=True)
class _Margin:
    shade: float
    flat: int  # How many outer lines have exactly that shade.
    reach: int  # The widest that a bar could be.
    edge: int  # The bar's likeliest width.
    step: float  # How far the film differs from the bar at that edge.
    share: float  # The share of the edge that differs. It is small for a body's outline.


def film_box(pixels: Pixels, lossy: bool) -> Box:
    """Where the film lies. `lossy` says that the pixels come from a JPEG."""
    left, top, right, bottom = 0, 0, pixels.shape[1], pixels.shape[0]
    for _ in range(MAX_LAYERS):
        film = pixels[top:bottom, left:right]
        cut = _bar_widths(film, lossy)
        inner = left + cut[0], top + cut[1], right - cut[2], bottom - cut[3]
        if (
            _is_rim(cut, film.shape, lossy)
            or min(inner[2] - inner[0], inner[3] - inner[1]) < MIN_SIDE
        ):
            break
        left, top, right, bottom = inner
    return left, top, right, bottom


def _is_rim(cut: list[int], shape: tuple[int, ...], lossy: bool) -> bool:
    """Many films have a thin dark line along a side or two. A border runs all the way round."""
    thin = max(cut[::2]) < MAX_RIM * shape[1] and max(cut[1::2]) < MAX_RIM * shape[0]
    exact_pair = not lossy and max(min(cut[::2]), min(cut[1::2])) > 1
    return thin and not all(cut) and not exact_pair


def _bar_widths(film: Pixels, lossy: bool) -> list[int]:
    """The widths of the left, top, right and bottom bars."""
    inwards = [film.T, film, film.T[::-1], film[::-1]]
    flat = [_flat_lines(lines) for lines in inwards]
    if min(film.shape[1] - flat[0] - flat[2], film.shape[0] - flat[1] - flat[3]) < MIN_SIDE:
        return [0] * 4
    # A side is judged between the bars that cross it.
    spans = slice(flat[1], film.shape[0] - flat[3]), slice(flat[0], film.shape[1] - flat[2])
    sides = [
        _measure(lines[:, spans[place % 2]], flat[place], lossy)
        for place, lines in enumerate(inwards)
    ]
    widths = [_visible_width(sides[place], sides[place - 2]) for place in range(4)]

    def borrowed(place: int) -> int:
        """Where the film is of the bar's shade, the edge is taken from another side."""
        side = sides[place]
        for other in (place - 2, place - 1, place - 3):
            alike = abs(side.shade - sides[other].shade) <= MAX_RIPPLE
            # Two bars are no border, unless both of the other sides could be part of it.
            paired = other == place - 2 or widths[other] <= sides[place - 2].reach
            if alike and paired and 0 < widths[other] <= side.reach:
                return widths[other]
        return 0

    if lossy:
        clear = [widths[place] for place in range(4) if sides[place].step >= CLEAR_STEP]
        for place, side in enumerate(sides):
            if widths[place] and side.step < CLEAR_STEP:
                widths[place] = next(
                    (w for w in clear if abs(w - side.edge) <= MAX_BLUR), side.edge
                )
    return [widths[place] or borrowed(place) for place in range(4)]


def _flat_lines(lines: Pixels) -> int:
    shade = lines[0, 0]
    return next((row for row, line in enumerate(lines) if (line != shade).any()), len(lines))


def _measure(lines: Pixels, flat: int, lossy: bool) -> _Margin:
    shade = float(np.median(lines[0]))
    candidates = lines[flat : flat + (JPEG_BLOCK if lossy else 1)]
    gaps = np.abs(candidates - np.float32(shade)).mean(axis=1)
    ripples = np.maximum.accumulate(np.r_[0, gaps[:-1]])
    possible = ripples <= np.minimum(RIPPLE + RIPPLE_SHARE * gaps, MAX_RIPPLE)
    steps = np.where(possible, gaps - ripples, 0)
    edge = int(steps.argmax())
    reach = flat + int((ripples <= MAX_RIPPLE).sum()) - 1
    share = float((lines[flat + edge] != shade).mean())
    return _Margin(shade, flat, reach, flat + edge, float(steps[edge]), share)


def _visible_width(side: _Margin, opposite: _Margin) -> int:
    """The width of the bar on this side, or 0 if the side shows no edge."""
    alike = abs(side.shade - opposite.shade) <= MAX_RIPPLE
    twins = alike and abs(side.edge - opposite.edge) <= 1
    clear = max(side.step, opposite.step) >= CLEAR_STEP
    if not side.flat:  # Within a JPEG block of the margin, where many films have a dark rim.
        found = twins and clear
    elif twins:
        if side.share < TWIN_SHARE <= opposite.share:  # Its last line may be the film's air.
            return min(side.edge, opposite.edge)
        found = clear or side.share >= TWIN_SHARE
    else:
        # The opposite bar may run on into air of its own shade.
        narrower = alike and side.edge < opposite.flat
        least = FAINT_STEP if narrower else CLEAR_STEP
        found = side.share >= STRAIGHT_SHARE and side.step >= least
    return side.edge if found else 0
