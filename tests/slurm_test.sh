#!/usr/bin/env bash
# scripts/slurm.sh against a real one-node Slurm, with the stand-in GPU. It needs root, and runs in
# a network namespace of its own, so the daemons see only loopback.
set -u
if [[ -z ${IN_OWN_NETWORK-} ]]; then
    IN_OWN_NETWORK=yes exec unshare --net "$0" "$@"
fi
# shellcheck source=tests/helpers.sh
source "$(dirname "$0")/helpers.sh"
export SMEMBENCH=$1
WAIT_SECONDS=240

start_slurm() {
    ip link set lo up
    # getaddrinfo returns no IPv4 address while 127.0.0.1 is the only one configured.
    ip address add 127.0.0.2/8 dev lo
    chmod 755 .
    mkdir state spool
    mungekey --create --keyfile munge.key
    munged --foreground --force --socket munge.socket --key-file munge.key --pid-file munge.pid \
        --seed-file munge.seed &>munge.log &
    export SLURM_CONF=$PWD/slurm.conf
    cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$PWD/munge.socket,cred_expire=5
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=1,batch_sched_delay=0
MailProg=/bin/true
GresTypes=gpu
NodeName=node NodeAddr=127.0.0.1 NodeHostname=$(hostname -s) CPUs=2 RealMemory=16384 Gres=gpu:old:1,gpu:new:1
PartitionName=all Nodes=node Default=YES State=UP
END
    printf 'Name=gpu Type=%s File=%s\n' old /dev/zero new /dev/full >gres.conf
    wait_until test -S munge.socket
    slurmctld -D &>slurmctld.log &
    slurmd -D -N node &>slurmd.log &
    wait_until node_is_idle
}

node_is_idle() { [[ $(sinfo -h -o %t 2>/dev/null) == idle ]]; }
queue_is_empty() { [[ -z $(squeue -h) ]]; }

test_shards_finish_on_each_gpu_type_despite_a_requeue() {
    trap 'jobs -p | xargs kill' EXIT
    start_slurm
    expect 0 "$project/scripts/slurm.sh" results 2 old,new fates number=1..1200 fate=slow
    wait_until has_rows results/old/shard1/fates.csv 20
    scontrol requeue "$(squeue -h -n smembench-old -t running -o %i)"
    wait_until queue_is_empty
    contains results/old/task1.log 'stopped with'
    expect 0 "$SMEMBENCH" compare results/old/shard* results/new/shard* --format csv
    equal "$(grep -c ',same$' out) $(wc -l <out)" '1200 1201'
}

run_tests
