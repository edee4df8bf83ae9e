#!/bin/sh
# Filters only the files below IN whose names match a pattern, such as '*_DAPI.tif'.
# usage: matching.sh PATTERN IN OUT CHAIN...
set -eu
pattern=$1 in=$2 out=$3
shift 3

# NUL is the one separator that no name can hold.
find "$in" -type f -name "$pattern" ! -name '.*' -print0 | LC_ALL=C sort -z |
    imgfilter batch "$@" --files-from - -0 -o "$out"
