# What the timed loops of `copy` must hold in SASS. scripts/sass/claims.sh reads this file.
# shellcheck shell=bash disable=SC2154

# A turn of the loop fills `depth` tiles, and a thread moves four chunks of each.
for depth in 1 3; do
    chunks=$((4 * depth)) waits="BAR.*=$depth LDS>=$depth"
    echo "copy_tiles<@COPY_LOADS@, $depth> ; 0- ; LDG\.E.*\.128.*=$chunks STS\.128=$chunks $waits"
    echo "copy_tiles<@COPY_CA@, $depth> ; 80- ; LDGSTS\.E\.128=$chunks STS.*=0 $waits"
    echo "copy_tiles<@COPY_CG@, $depth> ; 80- ; LDGSTS\.E\.BYPASS\.128=$chunks STS.*=0 $waits"
    echo "copy_tiles<@COPY_TENSOR@, $depth> ; 90- ; SYNCS\.PHASECHK.*>=$depth STS.*=0 $waits"
    echo "copy_tiles<@COPY_TENSOR@, $depth> ; 90- ; UTMALDG\.2D=1 SYNCS\.ARRIVE.*=1 BAR.*=1"
done

cat <<'CLAIMS'
copy_tiles<@COPY_LOADS@, 0> ; 0- ; BAR.*>=1 SHARED=0
copy_tiles<(@COPY_CA@|@COPY_CG@), 0> ; 80- ; LDGDEPBAR=1 BAR.*=1 LDGSTS.*=0
copy_tiles<@COPY_TENSOR@, 0> ; 90- ; SYNCS\.PHASECHK.*>=1 BAR.*=1
copy_tiles<@COPY_TENSOR@, 0> ; 90- ; SYNCS\.ARRIVE.*=1 BAR.*=1 UTMALDG.*=0
copy_tiles<(@COPY_CA@|@COPY_CG@), .> ; 0-79 ; untimed
copy_tiles<@COPY_TENSOR@, .> ; 0-89 ; untimed
CLAIMS
