#!/usr/bin/env bash
# Checks the machine code of every kernel in BINARY, for every architecture, against claims.
#   sass-check.sh BINARY CLAIMS_COMMAND...
# Each command prints claims; sass/check.awk describes their form.
set -euo pipefail
export checker binary=$1 claims
checker=$(dirname "${BASH_SOURCE[0]}")/sass/check.awk
shift

claims=$(mktemp)
trap 'rm "$claims"' EXIT
for command in "$@"; do "$command"; done >"$claims"

check_architecture() {
    cuobjdump --gpu-architecture "$1" --dump-sass "$binary" | c++filt | awk -f "$checker" "$claims" -
}
export -f check_architecture
# shellcheck disable=SC2016
cuobjdump --list-elf "$binary" | grep -oE 'sm_[0-9]+[a-z]?' | sort -u |
    xargs -n 1 -P "$(nproc)" bash -o pipefail -c 'check_architecture "$1"' bash || exit 1
