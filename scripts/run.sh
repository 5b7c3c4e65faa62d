#!/usr/bin/env bash
# From a fresh clone to CSV and plots: gets what is missing, builds, measures and draws.
#   scripts/run.sh [-o DIR] [any other arguments of 'smembench run']
# SMEMBENCH_ARCH=90 builds for one architecture only, which is several times quicker.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

output=runs/$(date +%Y%m%d-%H%M%S)
arguments=()
measures=yes
while (($#)); do
    case $1 in
    -o | --output)
        output=${2-}
        shift $(($# > 1))
        ;;
    --output=*) output=${1#*=} ;;
    --dry-run | --help | -h) measures=no arguments+=("$1") ;;
    *) arguments+=("$1") ;;
    esac
    shift
done

set_up
configure "$root/build"
compile "$root/build"
program=$root/build/smembench

status=0
"$program" run "${arguments[@]}" -o "$output" || status=$?
[[ $measures == yes && $status != 2 ]] || exit $status

shopt -s nullglob
folders=("$output"/gpu*/)
[[ -e $output/run.csv ]] && folders=("$output")
plots=$output/report
title=()
if ((status == 3 && ${#folders[@]} == 0)); then
    say "nothing was measured, because this machine has no usable GPU."
    say "The plots below show the runs recorded in results/, not this machine."
    folders=("$root"/results/*/)
    plots=$output/recorded
    title=(--title "Recorded runs that ship with smembench, not measured on this machine")
    status=0
fi
((${#folders[@]})) || exit $status

if has gnuplot; then
    "$program" report "${folders[@]}" -o "$plots" "${title[@]}"
else
    say "to plot, copy ${folders[*]} to a machine with gnuplot (it needs no GPU) and run:"
    say "  smembench report ${folders[*]} -o $plots"
fi
exit $status
