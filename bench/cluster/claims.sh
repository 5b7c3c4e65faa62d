# What the timed loops of `cluster` must hold in SASS. scripts/sass/claims.sh reads this file.
# shellcheck shell=bash disable=SC2154

cat <<'CLAIMS'
neighbour<@NEIGHBOUR_LOAD@, 4, .*> ; 90- ; LD\.E\.STRONG\.SYS=8
neighbour<@NEIGHBOUR_LOAD@, 16, .*> ; 90- ; LD\.E\.128\.STRONG\.SYS=8
neighbour<@NEIGHBOUR_STORE@, 4, .*> ; 90- ; ST\.E\.STRONG\.SYS=8
neighbour<@NEIGHBOUR_STORE@, 16, .*> ; 90- ; ST\.E\.128\.STRONG\.SYS=8
neighbour<@NEIGHBOUR_ADD@, 4, .*> ; 90- ; ATOM\.E\.ADD.*=8 LOOP=0
neighbour<.*> ; 0-89 ; untimed
CLAIMS
