#!/bin/sh
# Runs a chain on every folder in PLATES, and writes a table for each: RESULTS/NAME.csv.
# Run it again as plates arrive; it does only what is new.
# usage: each-plate.sh PLATES RESULTS CHAIN...
set -eu
plates=$1 results=$2
shift 2

mkdir -p "$results"
status=0
for plate in "$plates"/*/; do
    name=$(basename "$plate")
    imgfilter batch "$@" --table "$results/$name.csv" --resume -- "$plate" || status=$?
    # 1 means that some files failed. Anything higher would happen to the next plate too.
    [ "$status" -le 1 ] || break
done
exit "$status"
