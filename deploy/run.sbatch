#!/bin/sh
# One run spread over an allocation, with a node process for each task. If the job is requeued or submitted again, it
# goes on from its last checkpoint.
#   sbatch deploy/run.sbatch SCENARIO FOLDER [SIRNET_OPTION...]
#SBATCH --job-name=sirnet
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=8
#SBATCH --no-kill
#SBATCH --requeue
set -eu

scenario=$1
folder=$2
shift 2
exec sirnet run "$scenario" --out "$folder" --resume --launcher slurm --on-failure restart "$@"
