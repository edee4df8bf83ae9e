#!/bin/sh
#SBATCH --job-name=imgfilter-join
#SBATCH --output=imgfilter-%j.log
# Joins the shards' tables, in order and under one header. Fails if a shard did not finish.
# usage: join.sbatch SHARDS OUT
set -eu
shards=$1 out=$2

{
    head -n 1 "$out/parts/0.csv"
    for shard in $(seq 0 $((shards - 1))); do
        tail -n +2 "$out/parts/$shard.csv"
    done
} >"$out/parts/joined"
mv "$out/parts/joined" "$out/table.csv"
