#!/bin/sh
# Submits a batch as a job array of SHARDS tasks, and a job that then joins their tables into
# OUT/table.csv. Prints the two jobs' numbers. Submit it again to finish what is left.
# Choose resources in shard.sbatch, or with Slurm's variables: SBATCH_GPUS=1 SBATCH_PARTITION=gpu
# usage: submit.sh SHARDS IN OUT CHAIN...
set -eu
shards=$1 in=$2 out=$3
shift 3
here=$(dirname "$0")

# A mistake in the chain, or two inputs with one output, shows now and not after hours in the queue.
imgfilter batch "$@" -r -o "$out" --table "$out/table.csv" --dry-run -- "$in" >/dev/null

mkdir -p "$out/parts"
rm -f "$out"/parts/*.csv "$out/table.csv"
array=$(sbatch --parsable --array="0-$((shards - 1))" "$here/shard.sbatch" "$shards" "$in" "$out" "$@")
array=${array%%;*}
# Not afterok: a shard in which a file failed exits with 1, and still has a table.
join=$(env -u SBATCH_GPUS -u SBATCH_GRES \
    sbatch --parsable --dependency="afterany:$array" "$here/join.sbatch" "$shards" "$out")
echo "$array ${join%%;*}"
