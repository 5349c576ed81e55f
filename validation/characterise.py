#!/usr/bin/env python3
"""Runs the microbenchmarks on this machine's GPU, and writes a device file for it."""

import argparse
from pathlib import Path

from harness.derive import device_yaml
from harness.micro import Results, run_microbenchmarks
from harness.tools import run_command, say, write_atomically


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", type=Path, metavar="DEVICE.yaml", help="the raw results go beside it, as DEVICE.txt")
    parser.add_argument("--from", type=Path, dest="raw", metavar="RAW.txt", help="use earlier results; needs no GPU")
    parser.add_argument(
        "--extends", metavar="NAME|FILE", help="lends what is not measured; default: the nearest preset"
    )
    options = parser.parse_args()
    if options.device.suffix not in (".yaml", ".yml"):
        parser.error("the device file's name must end in .yaml")
    raw = options.raw or options.device.with_suffix(".txt")
    if not options.raw:
        run_microbenchmarks(raw)
    write_atomically(options.device, device_yaml(Results(raw), options.extends))
    say(f"Wrote {options.device}; use it with warpsim --device {options.device}")
    return 0


if __name__ == "__main__":
    run_command(main)
