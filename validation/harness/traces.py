"""The YAML trace, and its options, that stands for each case of programs/studies.cu and of the published timings."""

from pathlib import Path

from harness.tools import REPOSITORY, VALIDATION

STUDIES = REPOSITORY / "traces"
PUBLISHED = VALIDATION / "published"


def trace_of(case: str) -> list[str | Path]:
    """A case is named TRACE.KEY=VALUE..., where a key is `grid`, `block` or one of the trace's params."""
    name, *settings = case.split(".")
    path = STUDIES / f"{name}.yaml"
    arguments: list[str | Path] = [path if path.exists() else PUBLISHED / path.name]
    for setting in settings:
        key, value = setting.split("=")
        arguments += [f"--{key}", value] if key in ("grid", "block") else ["--param", setting]
    return arguments
