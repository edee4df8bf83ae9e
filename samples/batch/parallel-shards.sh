#!/bin/sh
# Runs a batch as SHARDS jobs of GNU parallel, and joins their tables into OUT/table.csv.
# One machine needs no help to be busy: this is for several that share the folders, as with
#   PARALLEL='--sshlogin 1/node1,1/node2 --workdir .' parallel-shards.sh ...
# usage: parallel-shards.sh SHARDS IN OUT CHAIN...
set -eu
shards=$1 in=$2 out=$3
shift 3

mkdir -p "$out/parts"
rm -f "$out"/parts/*.csv
status=0
seq 0 $((shards - 1)) |
    parallel --quote imgfilter batch "$@" -r -o "$out" --resume \
        --shard "{}/$shards" --table "$out/parts/{}.csv" -- "$in" || status=1

# Each part starts with the header. A missing part stops the script.
{
    head -n 1 "$out/parts/0.csv"
    for shard in $(seq 0 $((shards - 1))); do
        tail -n +2 "$out/parts/$shard.csv"
    done
} >"$out/parts/joined"
mv "$out/parts/joined" "$out/table.csv"
exit "$status"
