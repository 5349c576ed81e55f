"""The sets of kernels, and the files that hold their measurements."""

import csv
import io
from dataclasses import dataclass
from pathlib import Path

from harness.tools import VALIDATION, HarnessError, write_atomically

PROGRAMS = VALIDATION / "programs"
MEASURED = VALIDATION / "measured"
SETS = {
    "reference": ("hiding", "units", "apps"),
    "applications": ("irregular", "science", "media", "learning", "sequences"),
    "applications2": ("analytics", "physics", "signals", "networks", "pipelines"),
    "applications3": ("records", "fields", "pictures", "models", "stages"),
    "studies": ("studies",),
    "probes": ("probes", "probe_stores", "probe_scatter", "probe_core"),
}
APPLICATION_SETS = tuple(name for name in SETS if name.startswith("applications"))
# Caches are emptied before every launch of the other programs.
WARM_PROGRAMS = frozenset({"sequences", "pipelines", "stages"})
SIGNATURE = "# warpsim measurements, format 1"

Row = dict[str, str]


def head_lines(signature: str, facts: dict[str, str]) -> str:
    return "".join(f"{line}\n" for line in [signature, *(f"# {key}: {value}" for key, value in facts.items())])


def read_head(path: Path, signature: str) -> tuple[dict[str, str], list[str]]:
    """The facts at the head of a file, and its other lines."""
    first, *lines = path.read_text(encoding="utf-8-sig").splitlines() or [""]
    if first != signature:
        raise HarnessError(f'{path}: the first line should be "{signature}"')
    pairs = (line[1:].partition(":") for line in lines if line.startswith("#"))
    return {key.strip(): value.strip() for key, _, value in pairs}, [line for line in lines if line and line[0] != "#"]


def csv_text(rows: list[Row]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(key for row in rows for key in row)), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


@dataclass
class Measurements:
    """One set on one card: facts about the run, and a row per launch."""

    facts: dict[str, str]
    rows: list[Row]

    @staticmethod
    def read(path: Path) -> "Measurements":
        facts, lines = read_head(path, SIGNATURE)
        return Measurements(facts, list(csv.DictReader(lines)))

    def write(self, path: Path) -> None:
        write_atomically(path, head_lines(SIGNATURE, self.facts) + csv_text(self.rows))
