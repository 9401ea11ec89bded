#!/bin/sh
# A sweep as a job array, with a shard for each task. With more tasks than points, each point's trials are split.
#   sbatch --array=0-99 deploy/sweep.sbatch SCENARIO FOLDER --vary links.delay=0:16:1 --set trials=10000
#   sbatch --array=7,42 deploy/sweep.sbatch ...the same...     # to finish only those
#   sirnet merge FOLDER/* --out whole        # once all have ended
#SBATCH --job-name=sirnet-sweep
#SBATCH --array=0-9
#SBATCH --cpus-per-task=8
#SBATCH --requeue
set -eu

scenario=$1
folder=$2
shift 2

# The first submission, whose indices must follow each other, fixes the split. A later one, of any of them, keeps it.
mkdir -p "$folder"
if [ ! -L "$folder/.split" ]; then
    if [ $((SLURM_ARRAY_TASK_MAX - SLURM_ARRAY_TASK_MIN + 1)) -ne "$SLURM_ARRAY_TASK_COUNT" ]; then
        echo "the indices of the first submission must follow each other, as in --array=0-99" >&2
        exit 2
    fi
    ln -s "$SLURM_ARRAY_TASK_MIN+$SLURM_ARRAY_TASK_COUNT" "$folder/.split" 2>/dev/null || : # another task was first
fi
split=$(readlink "$folder/.split")
shard=$((SLURM_ARRAY_TASK_ID - ${split%+*}))
exec sirnet sweep "$scenario" --shard "$shard/${split#*+}" --out "$folder/$shard" --resume \
    --threads "$SLURM_CPUS_PER_TASK" "$@"
