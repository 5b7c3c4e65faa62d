# What the timed loops of `scatter` must hold in SASS. scripts/sass/claims.sh reads this file.
# shellcheck shell=bash disable=SC2154

cat <<'CLAIMS'
scatter<(float|double), false, false> ; 60- ; REDG?\.E\.ADD\.F(32|64).*=8 SHARED=0
scatter<(float|double), false, true> ; 70- ; REDG?\.E\.ADD\.F(32|64).*=8 MATCH\.ANY>=1 SHARED=0
scatter<(float|double), true, false> ; 0- ; ATOMS\.CAS.*=8
scatter<(float|double), true, true> ; 70- ; ATOMS\.CAS.*=8 MATCH\.ANY>=1
scatter<(float|double), false, false> ; 0-59 ; (RED|ATOM)\.E.*>=9 SHARED=0
scatter<.*, true> ; 0-69 ; untimed
CLAIMS
