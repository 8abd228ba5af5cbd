#!/bin/bash
# A campaign on several nodes. It stops when Slurm warns of the time limit, and requeues itself.
#
#   sbatch campaign.sbatch night.yaml -o results
#
#SBATCH --job-name=foliot-campaign
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=12:00:00
#SBATCH --signal=B:USR1@600
#SBATCH --requeue
#SBATCH --open-mode=append

most_restarts=30
read -ra launcher <<<"${FOLIOT_LAUNCHER:-srun --mpi=pmix --whole --cpu-bind=none --kill-on-bad-exit}"

"${launcher[@]}" "${FOLIOT:-foliot}" campaign "$@" &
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
