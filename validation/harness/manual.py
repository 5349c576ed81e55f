"""Rewrites the tables and plots of docs/validation.md from the saved results."""

import re
from pathlib import Path

from harness.plots import hiding_curve, scatter, svg
from harness.scoring import Score
from harness.suite import APPLICATION_SETS, Measurements
from harness.tools import REPOSITORY, VALIDATION, write_atomically
from harness.verdict import tolerance_of

RESULTS = VALIDATION / "results"
FIRST_SIGHT = RESULTS / "first-sight"
DOCS = REPOSITORY / "docs"
CARDS = ("h100", "h200")
SET_TITLES = {
    "reference": "Reference",
    **{name: f"Applications {number}" for number, name in enumerate(APPLICATION_SETS, 1)},
    "traces": "YAML traces",
    "probes": "Probes",
}
PUBLISHED_DEVICES = ("gtx280", "8800gtx")


def result_path(folder: Path, device: str, set_name: str) -> Path:
    return folder / f"{device}-{set_name}.csv"


def _saved(folder: Path, device: str, set_name: str) -> Score | None:
    path = result_path(folder, device, set_name)
    return Score(Measurements.read(path).rows) if path.exists() else None


def _table(headings: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [headings, ["---"] * len(headings), *rows])


def _error_row(score: Score, set_name: str, device: str) -> list[str]:
    target = tolerance_of(set_name, device)
    return [
        _title(set_name, device),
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
        for launch in sorted(score.launches, key=lambda launch: -abs(launch.error))[:3]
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


def _scores(folder: Path) -> dict[tuple[str, str], Score]:
    return {(name, card): score for name in SET_TITLES for card in CARDS if (score := _saved(folder, card, name))}


def _title(set_name: str, card: str) -> str:
    return f"{SET_TITLES[set_name]}, {card.upper()}"


def _errors(scores: dict[tuple[str, str], Score]) -> str:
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
    return _table(headings, [_error_row(score, name, card) for (name, card), score in scores.items()])


def update_manual() -> None:
    first_sight, current = _scores(FIRST_SIGHT), _scores(RESULTS)
    on_h100 = {_title(*key): score for key, score in current.items() if key[1] == "h100"}
    references = {_title(*key): score for key, score in current.items() if key[0] == "reference"}
    applications = {title: score for title, score in on_h100.items() if title.startswith("Applications")}
    sections = {
        "first sight": _errors(first_sight),
        "errors": _errors(current),
        "agreements": _agreements(references | applications),
        "largest errors": _largest_errors(on_h100),
        "published": _published(),
    }
    page = DOCS / "validation.md"
    between_marks = re.compile(r"(<!-- validate\.py: ([a-z ]+) -->\n).*?(<!-- end -->)", re.DOTALL)
    write_atomically(page, between_marks.sub(lambda m: f"{m[1]}\n{sections[m[2]]}\n{m[3]}", page.read_text()))
    newest = {
        f"{_title(*key)}, at first sight": score for key, score in first_sight.items() if key[0] == APPLICATION_SETS[-1]
    }
    shown = [scatter(title, score) for title, score in (newest | references).items()]
    write_atomically(DOCS / "images" / "validation-cycles.svg", svg(shown))
    if reference := _saved(RESULTS, "h100", "reference"):
        write_atomically(DOCS / "images" / "validation-hiding.svg", svg([*map(hiding_curve, reference.sweeps())]))
