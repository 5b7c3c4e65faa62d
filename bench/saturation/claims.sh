# What the timed loops of `saturation` must hold in SASS. scripts/sass/claims.sh reads this file.
# shellcheck shell=bash disable=SC2154

for width in 4 8 16; do
    echo "saturation<$width, .> ; 0- ; LDS${suffix[$width]}=@SATURATION_UNROLL@ SHARED=@SATURATION_UNROLL@"
done
