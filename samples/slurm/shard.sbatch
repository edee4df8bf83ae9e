#!/bin/sh
#SBATCH --job-name=imgfilter
#SBATCH --cpus-per-task=8
#SBATCH --requeue
#SBATCH --output=imgfilter-%A_%a.log
#SBATCH --open-mode=append
# One task of the array. With --resume, a task that is requeued goes on where it stopped.
# usage: shard.sbatch SHARDS IN OUT CHAIN...
set -eu
shards=$1 in=$2 out=$3
shift 3

exec imgfilter batch "$@" -r -o "$out" --resume \
    --shard "$SLURM_ARRAY_TASK_ID/$shards" --threads "$SLURM_CPUS_PER_TASK" \
    --table "$out/parts/$SLURM_ARRAY_TASK_ID.csv" \
    --report "$out/parts/$SLURM_ARRAY_TASK_ID.jsonl" -- "$in"
