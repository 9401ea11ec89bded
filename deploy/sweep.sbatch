#!/bin/sh
# A sweep as a job array, with a shard for each task. The array's indices must follow each other.
#   sbatch --array=0-99 deploy/sweep.sbatch SCENARIO FOLDER --vary links.delay=0:16:1
#   sirnet merge FOLDER/* --out whole        # once all have ended
#SBATCH --job-name=sirnet-sweep
#SBATCH --array=0-9
#SBATCH --cpus-per-task=8
set -eu

scenario=$1
folder=$2
shift 2
shard=$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN))
exec sirnet sweep "$scenario" --shard "$shard/$SLURM_ARRAY_TASK_COUNT" --out "$folder/$shard" \
    --threads "$SLURM_CPUS_PER_TASK" "$@"
