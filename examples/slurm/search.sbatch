#!/bin/bash
# One long run on several nodes. It saves when Slurm warns of the time limit, and requeues itself.
#
#   sbatch search.sbatch check model.xml queries.q
#   FOLIOT_LAUNCHER='mpirun --bind-to none' sbatch --nodes=8 search.sbatch explore model.xml
#
#SBATCH --job-name=foliot
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=12:00:00
#SBATCH --signal=B:USR1@600
#SBATCH --requeue
#SBATCH --open-mode=append

# A requeued job keeps its number. Name the folder to go on from another job's work.
checkpoint=${FOLIOT_CHECKPOINT:-checkpoint-$SLURM_JOB_ID}
most_restarts=30
read -ra launcher <<<"${FOLIOT_LAUNCHER:-srun --mpi=pmix --whole --cpu-bind=none --kill-on-bad-exit}"

"${launcher[@]}" "${FOLIOT:-foliot}" "$@" --checkpoint "$checkpoint" &
trap 'warned=1; kill -USR1 $!' USR1
wait $!
status=$?
if [ -n "$warned" ]; then
    wait $!
    status=$?
    if [ $status -gt 1 ] && [ "${SLURM_RESTART_COUNT:-0}" -lt $most_restarts ]; then
        scontrol requeue "$SLURM_JOB_ID"
    fi
fi
exit $status
