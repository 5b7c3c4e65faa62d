# What the timed loops of `align` must hold in SASS. scripts/sass/claims.sh reads this file.
# shellcheck shell=bash disable=SC2154

for width in 1 2 4 8 16; do
    for piece in 1 2 4 8 16; do
        loads=$((8 * width / piece))
        ((piece > width)) ||
            echo "align_offset<$width, $piece> ; 0- ; LDS${suffix[$piece]}=$loads SHARED=$loads"
    done
done

for words in 1 2 4; do
    wide=${suffix[$((4 * words))]}
    echo "dot<uint$words> ; 0- ; LDG\.E$wide(\.SYS)?=2 STS$wide=2 LDS$wide=2 SHARED=4"
done

cat <<'CLAIMS'
align_(static|dynamic)<.*> ; 0- ; LDS_BYTES=128
align_(static|dynamic)<(16|128), .*> ; 0- ; LDS\.128=8
align_record<(@RECORD_STRUCT12@|@RECORD_SEPARATE@)> ; 0- ; LDS=24 SHARED=24
align_record<@RECORD_STRUCT16@> ; 0- ; LDS\.128=8 SHARED=8
CLAIMS
