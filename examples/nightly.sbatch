#!/bin/bash
#SBATCH --job-name=ulpscope
#SBATCH --array=0-3
# One shard for each task of the array, each in a store of its own, since locks on a shared file system are unreliable.
#
#   job=$(sbatch --parsable nightly.sbatch nightly.toml)
#   sbatch --dependency=afterok:$job --wrap "ulpscope merge shards-$job/*.db --db nightly.db"
set -euo pipefail
config=${1:?give a config file}
mkdir -p "shards-$SLURM_ARRAY_JOB_ID"
store=shards-$SLURM_ARRAY_JOB_ID/$SLURM_ARRAY_TASK_ID.db

# A task that was requeued goes on where it stopped.
resume=()
if [[ -e $store && $(ulpscope list runs --db "$store") == *incomplete* ]]; then resume=(--resume); fi
exec ulpscope run --config "$config" --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" --db "$store" \
  --jobs "${SLURM_CPUS_PER_TASK:-1}" "${resume[@]}"
