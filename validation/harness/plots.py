"""Logarithmic plots of a score, as SVG that the manual can show."""

import math
from collections.abc import Sequence
from html import escape

from harness.scoring import Score, Sweep

WIDTH, HEIGHT, LEFT, TOP, RIGHT, BOTTOM = 340, 280, 62, 30, 16, 44
SIMULATED, MEASURED, GRID = "#1f77b4", "#d95f02", "#dddddd"


def _short(value: float) -> str:
    return f"{value / 1e6:g}M" if value >= 1e6 else f"{value / 1e3:g}k" if value >= 1e3 else f"{value:g}"


class Panel:
    def __init__(self, title: str, x_title: str, xs: Sequence[float], y_title: str, ys: Sequence[float]) -> None:
        self.x_range, self.y_range = (min(xs) / 1.3, max(xs) * 1.3), (min(ys) / 1.3, max(ys) * 1.3)
        self.parts: list[str] = []
        middle = (LEFT + WIDTH - RIGHT) / 2
        self.text(middle, 18, title, 'font-weight="bold"')
        self.text(middle, HEIGHT - 8, x_title)
        self.text(-(TOP + HEIGHT - BOTTOM) / 2, 14, y_title, 'transform="rotate(-90)"')
        for x in self._ticks(*self.x_range):
            self.line([(x, y) for y in self.y_range], GRID)
            self.text(self.place(x, 1)[0], HEIGHT - BOTTOM + 16, _short(x))
        for y in self._ticks(*self.y_range):
            self.line([(x, y) for x in self.x_range], GRID)
            self.text(LEFT - 20, self.place(1, y)[1] + 4, _short(y))

    @staticmethod
    def _ticks(low: float, high: float) -> list[float]:
        steps = (1,) if high / low > 300 else (1, 2, 5)
        return [step * 10.0**power for power in range(-2, 12) for step in steps if low <= step * 10.0**power <= high]

    def place(self, x: float, y: float) -> tuple[float, float]:
        across, up = (
            math.log(v / low) / math.log(high / low) for v, (low, high) in ((x, self.x_range), (y, self.y_range))
        )
        return LEFT + across * (WIDTH - LEFT - RIGHT), HEIGHT - BOTTOM - up * (HEIGHT - TOP - BOTTOM)

    def text(self, x: float, y: float, words: str, style: str = "") -> None:
        self.parts.append(f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>')

    def line(self, points: Sequence[tuple[float, float]], colour: str, width: float = 1) -> None:
        path = " ".join("{:.1f},{:.1f}".format(*self.place(*point)) for point in points)
        self.parts.append(f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="{width}"/>')

    def dot(self, x: float, y: float, colour: str, note: str) -> None:
        left, top = self.place(x, y)
        shape = f'cx="{left:.1f}" cy="{top:.1f}" r="3.5" fill="{colour}" fill-opacity="0.7"'
        self.parts.append(f"<circle {shape}><title>{escape(note)}</title></circle>")


def scatter(title: str, score: Score) -> Panel:
    cycles = [value for launch in score.launches for value in (launch.measured, launch.simulated)]
    panel = Panel(title, "Measured cycles", cycles, "Simulated cycles", cycles)
    panel.line([(value, value) for value in panel.x_range], "#555555")
    for launch in score.launches:
        panel.dot(launch.measured, launch.simulated, SIMULATED, f"{launch.name}: {launch.error:+.1f}%")
    return panel


def hiding_curve(sweep: Sweep) -> Panel:
    rates = sweep.measured + sweep.simulated
    panel = Panel(sweep.name, "Warps per SM", sweep.warps, "Thread instructions per cycle", rates)
    panel.line(list(zip(sweep.warps, sweep.simulated, strict=True)), SIMULATED, 2)
    for warps, rate in zip(sweep.warps, sweep.measured, strict=True):
        panel.dot(warps, rate, MEASURED, f"{warps} warps")
    panel.text(WIDTH - 55, HEIGHT - BOTTOM - 24, "simulated", f'fill="{SIMULATED}"')
    panel.text(WIDTH - 55, HEIGHT - BOTTOM - 8, "measured", f'fill="{MEASURED}"')
    return panel


def svg(panels: Sequence[Panel]) -> str:
    columns = min(3, len(panels))
    width, height = columns * WIDTH, math.ceil(len(panels) / columns) * HEIGHT
    style = 'font-family="sans-serif" font-size="12" text-anchor="middle"'
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" {style}>',
        '<rect width="100%" height="100%" fill="white"/>',
    ]
    for i, panel in enumerate(panels):
        lines += [f'<g transform="translate({i % columns * WIDTH} {i // columns * HEIGHT})">', *panel.parts, "</g>"]
    return "\n".join([*lines, "</svg>", ""])
