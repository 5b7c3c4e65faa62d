# What the timed loops of `atomics` must hold in SASS. scripts/sass/claims.sh reads this file.
# shellcheck shell=bash disable=SC2154

run_c <"$project/tests/atomics_claims.c"
