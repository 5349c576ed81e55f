#!/usr/bin/env bash
# Records the answers of a Hopper GPU to the probes, with the warp instructions that Nsight Compute counts for each.
# usage: record.sh > ../h100_answers.txt      (RECORDER names a build of record_probes.cu, if there is one already)
set -euo pipefail
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
recorder=${RECORDER:-$work/record_probes}
[ -x "$recorder" ] || nvcc -std=c++17 -arch=sm_90 "$(dirname "$0")/record_probes.cu" -o "$recorder"

"$recorder" >"$work/answers"
LC_ALL=C ncu --csv --cache-control none --clock-control none --metrics smsp__inst_executed.sum "$recorder" |
  sed -n 's/.*"smsp__inst_executed.sum","inst","\([0-9,]*\)".*/\1/p' | tr -d , >"$work/counts"

echo "# format 1: warp instructions, probe, then a digest of its results or a sample of them"
echo "# $(nvidia-smi --query-gpu=name,driver_version --format=csv,noheader)"
paste -d ' ' "$work/counts" "$work/answers"
