#!/usr/bin/env bash
# Spreads one sweep over GPU types: a job array for each type, and a shard for each task.
#   slurm.sh DIR SHARDS TYPE[,TYPE]... [arguments of 'smembench run']
# Results go to DIR/TYPE/shardI. A task that is requeued, or submitted again, resumes.
# sbatch's own variables, such as SBATCH_PARTITION and SBATCH_TIMELIMIT, choose the rest;
# SMEMBENCH names the program if it is not on PATH.
set -euo pipefail

if [[ ${1-} == --task ]]; then
    program=$2 folder=$3 shards=$4
    shift 4
    # exec, so that Slurm's SIGTERM reaches the supervisor.
    exec "$program" run "$@" --shard "$SLURM_ARRAY_TASK_ID/$shards" --resume \
        -o "$folder/shard$SLURM_ARRAY_TASK_ID"
fi

if (($# < 3)) || [[ ! $2 =~ ^[1-9][0-9]*$ ]]; then
    echo "usage: slurm.sh DIR SHARDS TYPE[,TYPE]... [arguments of 'smembench run']" >&2
    exit 2
fi
folder=$1 shards=$2
IFS=, read -ra types <<<"$3"
shift 3
program=$(command -v "${SMEMBENCH:-smembench}" || command -v "$(dirname "$0")/../build/smembench") || {
    echo "slurm.sh: smembench is not on PATH; set SMEMBENCH to the program" >&2
    exit 2
}

# A mistake in the sweep should not have to wait in the queue.
"$program" run "$@" --dry-run | tail -n 1
for type in "${types[@]}"; do
    mkdir -p "$folder/$type"
    sbatch --job-name="smembench-$type" --array="1-$shards" --gres="gpu:$type:1" --requeue \
        --open-mode=append --output="$folder/$type/task%a.log" \
        "$0" --task "$(realpath "$program")" "$folder/$type" "$shards" "$@"
done
