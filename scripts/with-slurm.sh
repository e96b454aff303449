#!/bin/sh
# Runs a command beside a Slurm of one node, which listens on loopback only, and then stops it.
# All its files are in a temporary folder, so a Slurm that is installed here is not disturbed.
set -eu

PATH=$PATH:/usr/sbin
fail() { echo "with-slurm: $*" >&2; exit 1; }

# Slurm listens either everywhere or at the address of the host's name.
host=$(hostname -s)
case $(getent ahostsv4 "$(hostname)" | head -n 1) in
127.*) ;;
*) fail "$(hostname) is not a loopback address; give it one in /etc/hosts" ;;
esac

home=$(mktemp -d)
daemons=
stop() {
	timeout 10 scancel --user="$(id -un)" 2>/dev/null || true
	for try in $(seq 20); do
		[ -n "$(timeout 2 squeue --noheader 2>/dev/null)" ] || break
		sleep 0.5
	done
	for daemon in $daemons; do
		kill "$daemon" 2>/dev/null && wait "$daemon" || true
	done
	rm -rf "$home"
}
# Set before the trap, so that stop can reach no other cluster.
export SLURM_CONF="$home/slurm.conf"
trap stop EXIT
trap 'exit 130' INT TERM

port=${SLURM_TEST_PORT:-16817}
cat >"$SLURM_CONF" <<END
ClusterName=headroom
SlurmctldHost=$host
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$home/munge.socket
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/spool
SlurmctldPidFile=$home/slurmctld.pid
SlurmdPidFile=$home/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=$host CPUs=2
PartitionName=test Nodes=$host Default=YES
END
chmod 755 "$home"
mkdir "$home/state" "$home/spool"
mungekey --create --keyfile="$home/munge.key"

start() {
	"$@" >"$home/$1.log" 2>&1 &
	daemons="$! $daemons"
}
# await WHAT CONDITION
await() {
	for try in $(seq 60); do
		! eval "$2" || return 0
		sleep 0.5
	done
	tail -n 20 "$home"/*.log >&2
	fail "$1 did not start"
}
start munged --foreground --socket="$home/munge.socket" --key-file="$home/munge.key" --pid-file="$home/munged.pid" --seed-file="$home/munged.seed"
await munged '[ -S "$home/munge.socket" ]'
start slurmctld -D
start slurmd -D -N "$host"
await Slurm '[ "$(sinfo --noheader --format=%t 2>/dev/null)" = idle ]'

HEADROOM_TEST_SLURM=$SLURM_CONF "$@"
