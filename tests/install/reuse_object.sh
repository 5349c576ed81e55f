#!/usr/bin/env bash
# usage: reuse_object.sh BUILD COMPILER ARGUMENT...
# A compiler launcher for a fetched copy of warpsim: takes each object from BUILD, which compiled the same source.
# The one source that holds the path of its checkout is compiled afresh.
set -euo pipefail
build=$1
shift
previous='' object='' dependencies=''
for argument in "$@"; do
  case $previous in
  -o) object=$(realpath -m "$argument") ;;
  -MF) dependencies=$argument ;;
  esac
  previous=$argument
done
ready=$build/${object#*/_deps/warpsim-build/}
case $object in
*/warpsim_support.dir/files.cpp.o | */warpsim_support.dir/Unity/*) exec "$@" -O0 ;;
esac
if [ ! -f "$ready" ]; then exec "$@" -O0; fi
cp "$ready" "$object"
if [ -n "$dependencies" ]; then echo "$object:" >"$dependencies"; fi
