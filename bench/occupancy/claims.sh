# What the timed loops of `occupancy` must hold in SASS. scripts/sass/claims.sh reads this file.
# shellcheck shell=bash disable=SC2154

cat <<'CLAIMS'
occupancy ; 0- ; LDG\.E\.(CG|STRONG\.GPU)=1 LOOP=0
CLAIMS
