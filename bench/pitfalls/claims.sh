# What the timed loops of `pitfalls` must hold in SASS. scripts/sass/claims.sh reads this file.
# shellcheck shell=bash disable=SC2154

cat <<'CLAIMS'
pitfall_.* ; 0- ; untimed
CLAIMS
