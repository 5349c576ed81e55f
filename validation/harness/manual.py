"""Rewrites the tables and plots of docs/validation.md from the saved results."""

import re
from pathlib import Path

from harness.plots import hiding_curve, scatter, svg
from harness.scoring import Score
from harness.suite import Measurements
from harness.tools import REPOSITORY, VALIDATION, write_atomically
from harness.verdict import tolerance_of

RESULTS = VALIDATION / "results"
FIRST_SIGHT = RESULTS / "first-sight"
DOCS = REPOSITORY / "docs"
# Folder, device, set, and the title of its row.
ROWS = (
    (RESULTS, "h100", "reference", "Reference, H100"),
    (RESULTS, "h200", "reference", "Reference, H200"),
    (FIRST_SIGHT, "h100", "applications", "Applications at first sight, H100"),
    (FIRST_SIGHT, "h200", "applications", "Applications at first sight, H200"),
    (RESULTS, "h100", "applications", "Applications now, H100"),
    (RESULTS, "h200", "applications", "Applications now, H200"),
    (RESULTS, "h100", "traces", "YAML traces, H100"),
    (RESULTS, "h200", "traces", "YAML traces, H200"),
)
PUBLISHED_DEVICES = ("gtx280", "8800gtx")


def result_path(folder: Path, device: str, set_name: str) -> Path:
    return folder / f"{device}-{set_name}.csv"


def _saved(folder: Path, device: str, set_name: str) -> Score | None:
    path = result_path(folder, device, set_name)
    return Score(Measurements.read(path).rows) if path.exists() else None


def _table(headings: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [headings, ["---"] * len(headings), *rows])


def _error_row(title: str, score: Score, device: str, set_name: str) -> list[str]:
    target = tolerance_of(set_name, device)
    return [
        title,
        str(len(score.launches)) + (f", and {len(score.failures)} that did not run" if score.failures else ""),
        f"**{score.mean:.1f}%**",
        f"{score.median:.1f}%",
        f"{score.worst.error:+.0f}% (`{score.worst.name}`)",
        f"{score.correlation:.3f}",
        f"{score.mean_without_offset:.1f}%",
        f"{target.mean:g}%, {target.worst:g}%",
    ]


def _agreements(scores: dict[str, Score]) -> str:
    texts = {title: {each.title: each.text for each in score.agreements()} for title, score in scores.items()}
    checks = dict.fromkeys(check for found in texts.values() for check in found)
    return _table(["", *texts], [[check, *(found.get(check, "") for found in texts.values())] for check in checks])


def _largest_errors(scores: dict[str, Score]) -> str:
    rows = [
        [title, f"`{launch.name}`", f"{launch.error:+.0f}%", f"`{launch.row['bottleneck']}`"]
        for title, score in scores.items()
        for launch in sorted(score.launches, key=lambda launch: -abs(launch.error))[:4]
    ]
    return _table(["Set", "Launch", "Error", "Simulated bottleneck"], rows)


def _published() -> str:
    rows, notes = [], ""
    for device in PUBLISHED_DEVICES:
        if score := _saved(RESULTS, device, "published"):
            rows += [
                [
                    f"`{device}`",
                    f"`{each.name}`",
                    f"{each.measured:,.0f}",
                    f"{each.simulated:,.0f}",
                    f"{each.error:+.0f}%",
                ]
                for each in score.launches
            ]
            swaps = ", ".join(f"`{pair}`" for pair in score.inversions())
            order = f"as published, except for {swaps}" if swaps else "as published"
            notes += f"\nOn `{device}` the mean error is {score.mean:.0f}%, and the order is {order}.\n"
    return _table(["Preset", "Kernel", "Published cycles", "Simulated", "Error"], rows) + notes


def update_manual() -> None:
    saved = [(title, score, device, name) for at, device, name, title in ROWS if (score := _saved(at, device, name))]
    scores = {title: score for title, score, _, _ in saved}
    # First-sight figures stand until the set has been simulated again.
    current = {
        title: score
        for title, score in scores.items()
        if "first sight" not in title or title.replace("at first sight", "now") not in scores
    }
    headings = [
        "Set",
        "Launches",
        "Mean",
        "Median",
        "Worst",
        "Correlation",
        "Mean, no host offset",
        "Target mean, worst",
    ]
    sections = {
        "errors": _table(headings, [_error_row(*entry) for entry in saved]),
        "agreements": _agreements({title: score for title, score in current.items() if score.agreements()}),
        "largest errors": _largest_errors({title: score for title, score in current.items() if "H100" in title}),
        "published": _published(),
    }
    page = DOCS / "validation.md"
    between_marks = re.compile(r"(<!-- validate\.py: ([a-z ]+) -->\n).*?(<!-- end -->)", re.DOTALL)
    write_atomically(page, between_marks.sub(lambda m: f"{m[1]}\n{sections[m[2]]}\n{m[3]}", page.read_text()))
    shown = [scatter(title, score) for title, score in scores.items() if "H100" in title or "Reference" in title]
    write_atomically(DOCS / "images" / "validation-cycles.svg", svg(shown))
    if reference := _saved(RESULTS, "h100", "reference"):
        write_atomically(DOCS / "images" / "validation-hiding.svg", svg([*map(hiding_curve, reference.sweeps())]))
