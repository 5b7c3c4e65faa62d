#!/usr/bin/env bash
# Checks the machine code of every kernel in BINARY, for every architecture, against claims.
#   sass-check.sh BINARY CLAIMS_COMMAND...
# Each command prints claims; sass/check.awk describes their form.
set -euo pipefail
here=$(dirname "${BASH_SOURCE[0]}")
binary=$1
shift

claims=$(for command in "$@"; do "$command"; done)
cuobjdump --dump-sass "$binary" | c++filt | awk -f "$here/sass/check.awk" <(echo "$claims") -
