#!/usr/bin/env bash
# usage: tests/fuzz/run.sh SECONDS [READER...]
# Fuzzes each reader for that long under ASan and UBSan, after `cmake --preset fuzz && cmake --build --preset fuzz`.
# Seeds are made from the project's own files with build/bin/warpsim; those for cubin and fatbin need nvcc.
# An input that fails is left in build-fuzz/findings/READER/. Add it to that reader's tests with the fix.
set -euo pipefail
cd "$(dirname "$0")/../.."
seconds=$1
shift
[ $# -gt 0 ] || set -- expression trace device study recording accel_sim cubin fatbin listing npy measurements

small=(--device h100 --set sm.count=2 --grid 2 --block 40)

seed() {
  local corpus=$2
  case $1 in
    expression)
      printf '%s' 'select(tid.x < 3 && !(i % 2), hash(gid, i) % n, max(lane << 2, 1 KiB))' >"$corpus/a"
      printf '%s' '(tid.y ? ~gid ^ 0x7fffffffffffffff : -warp * 1e6) / min(n - 9, bid + 1) >> 3 | 1_0' >"$corpus/b"
      ;;
    trace) cp traces/*.yaml "$corpus" ;;
    device) cp configs/*.yaml "$corpus" ;;
    study) printf 'workload: a.yaml\nset: {sm.count: 2}\nparams: {n: 1}\nvary:\n  contexts: 32:64:x2\n  block: [8*8, 32]\n' >"$corpus/a" ;;
    recording | accel_sim)
      for trace in traces/{saxpy,half-warps,sm-scratch}.yaml traces/cuda/saxpy.yaml; do
        name=$(cksum <"$trace" | tr -d ' ')
        if [ "$1" = recording ]; then
          build/bin/warpsim run "$trace" "${small[@]}" --record "$corpus/$name" >/dev/null
        else
          build/bin/warpsim convert "$trace" "${small[@]}" --to accel-sim --output "$corpus/$name" >/dev/null
        fi
      done
      ;;
    cubin) nvcc -arch=sm_90 -lineinfo -cubin traces/cuda/saxpy.cu -o "$corpus/a" ;;
    fatbin)
      for mode in none speed size; do
        nvcc -arch=sm_90 -fatbin -Xfatbin -compress-all --compress-mode="$mode" traces/cuda/saxpy.cu -o "$corpus/$mode"
      done
      ;;
    listing) cp traces/cuda/*.sass "$corpus" ;;
    npy) printf "\x93NUMPY\x01\x00\x3b\x00{'descr': '<f4', 'fortran_order': False, 'shape': (1, 2), }12345678" >"$corpus/a" ;;
    measurements)
      head -n 12 validation/measured/h100/reference.csv >"$corpus/a"
      printf '"ID";"Kernel Name";"Grid Size";"gpu__time_duration.sum"\n"";"";"";"us"\n"0";"k(int)";"(2, 1, 1)";"1,5"\n' >"$corpus/b"
      printf '"ID","Kernel Name","Metric Name","Metric Unit","Metric Value"\n"0","k","Elapsed Cycles","cycle","5,312"\n' >"$corpus/c"
      ;;
    *) echo "there is no reader called $1" >&2 && exit 2 ;;
  esac
}

status=0
for reader in "$@"; do
  corpus=build-fuzz/corpus/$reader
  findings=build-fuzz/findings/$reader
  mkdir -p "$corpus" "$findings"
  [ -n "$(ls "$corpus")" ] || seed "$reader" "$corpus"
  TIMEFORMAT="$reader: %U s user, %S s system"
  time WARPSIM_FUZZ_READER=$reader build-fuzz/bin/warpsim_fuzz "$corpus" -max_total_time="$seconds" -timeout=60 \
    -max_len=32768 -print_final_stats=1 -artifact_prefix="$findings/" >"build-fuzz/$reader.log" 2>&1 || status=1
  grep -E '^SUMMARY|number_of_executed_units' "build-fuzz/$reader.log"
done
exit $status
