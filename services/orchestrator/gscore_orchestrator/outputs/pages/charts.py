"""Charts as inline SVG. Widths are percentages, to fit any column; colours come from the CSS."""

from collections.abc import Iterable, Sequence
from math import ceil, floor

from markupsafe import Markup

from gscore_orchestrator.outputs import figures
from gscore_orchestrator.stats.averaging import Estimate

_SERIES = 8
_SHADES = 10
_HISTORY_TOP, _HISTORY_HEIGHT = 12, 180


def series_class(series: int) -> str:
    return f"s{series % _SERIES}"


def axis_top(estimates: Iterable[Estimate]) -> float:
    """The least multiple of 0.2 that holds every interval."""
    highest = max((_bounds(each)[1] for each in estimates), default=0.0)
    return max(1, ceil(highest * 5)) / 5


def axis(top: float) -> Markup:
    ticks = [(0, "start"), (50, "middle"), (100, "end")]
    label = Markup('<text x="{}%" y="11" text-anchor="{}">{:.0f}</text>')
    return _svg("axis", (label.format(x, anchor, top * x) for x, anchor in ticks))


def interval_bar(estimate: Estimate, top: float, series: int = 0) -> Markup:
    """A bar from 0 to the score, with a whisker over its interval. No score is no bar, not an empty one."""
    if estimate.mean is None:
        return _svg("bar", [])
    shapes = [_rect(0, 1, "track"), _rect(0, estimate.mean / top, series_class(series))]
    if estimate.interval:
        low, high = (_share(bound / top) for bound in estimate.interval)
        line = Markup('<line class="whisker" x1="{}" x2="{}" y1="{}" y2="{}"/>')
        shapes += [line.format(low, high, 9, 9), line.format(low, low, 5, 13), line.format(high, high, 5, 13)]
    return _svg("bar", shapes)


def stacked_bar(values: Iterable[float], top: float, palette: str) -> Markup:
    """Segment n has the class `palette` followed by n."""
    shapes = [_rect(0, 1, "track")]
    start = 0.0
    for index, value in enumerate(values):
        shapes.append(_rect(start / top, value / top, f"{palette}{index}"))
        start += value
    return _svg("bar stacked", shapes)


def change_bar(change: float, reach: float, *, significant: bool) -> Markup:
    """A bar left or right of the middle; `reach` is the change that fills a side."""
    half = change / reach / 2 if reach else 0.0
    colour = ("gain" if change > 0 else "drop") if significant else "noise"
    middle = Markup('<line class="rule" x1="50%" x2="50%" y1="0" y2="18"/>')
    return _svg("bar", [_rect(min(0.5, 0.5 + half), abs(half), colour), middle])


def shade(score: float, lowest: float, highest: float) -> str:
    """The class of a heat map's cell."""
    share = (score - lowest) / (highest - lowest) if highest > lowest else score
    return f"h{min(_SHADES - 1, floor(share * _SHADES))}"


def history(points: Sequence[tuple[str, Estimate]]) -> Markup:
    """Scores in order of time, evenly spaced, with their intervals. Each has a label, such as its date."""
    scored = [(label, each.mean, _bounds(each)) for label, each in points if each.mean is not None]
    if not scored:
        return Markup()
    bottom = min(9, floor(min(low for _, _, (low, _) in scored) * 10))
    top = max(bottom + 1, ceil(max(high for _, _, (_, high) in scored) * 10))

    def y(score: float) -> str:
        return f"{_HISTORY_TOP + _HISTORY_HEIGHT * (top - score * 10) / (top - bottom):.1f}"

    line = Markup('<line class="{}" x1="{}" x2="{}" y1="{}" y2="{}"/>')
    text = Markup('<text x="{}" y="{}" dy="{}" text-anchor="{}">{}</text>')
    dot = Markup('<circle class="s0" cx="{}" cy="{}" r="4.5"><title>{}: {}</title></circle>')
    shapes = []
    for tenth in range(bottom, top + 1):
        shapes.append(line.format("rule", 30, "100%", y(tenth / 10), y(tenth / 10)))
        shapes.append(text.format(24, y(tenth / 10), 4, "end", tenth * 10))
    xs = [_share(0.12 + 0.86 * (index + 0.5) / len(scored)) for index in range(len(scored))]
    for index, (label, score, (low, high)) in enumerate(scored):
        if index + 1 < len(scored):
            shapes.append(line.format("trend", xs[index], xs[index + 1], y(score), y(scored[index + 1][1])))
        shapes.append(line.format("whisker", xs[index], xs[index], y(low), y(high)))
        shapes.append(dot.format(xs[index], y(score), label, figures.points(score)))
    ends = [(xs[0], "middle", 0)] if len(scored) == 1 else [(30, "start", 0), ("100%", "end", -1)]
    shapes += [text.format(x, y(bottom / 10), 20, anchor, scored[index][0]) for x, anchor, index in ends]
    return _svg("history", shapes)


def _bounds(estimate: Estimate) -> tuple[float, float]:
    return estimate.interval or (estimate.mean or 0.0, estimate.mean or 0.0)


def _share(share: float) -> str:
    return f"{100 * share:.2f}%"


def _rect(start: float, width: float, colour: str) -> Markup:
    rect = Markup('<rect class="{}" x="{}" width="{}" y="2" height="14" rx="2"/>')
    return rect.format(colour, _share(start), _share(width))


def _svg(kind: str, shapes: Iterable[Markup]) -> Markup:
    # The figures stand beside every chart as text, so a screen reader loses nothing.
    return Markup('<svg class="{}" aria-hidden="true">{}</svg>').format(kind, Markup().join(shapes))
