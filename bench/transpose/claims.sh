# What the timed loops of `transpose` must hold in SASS. scripts/sass/claims.sh reads this file.
# shellcheck shell=bash disable=SC2154

cat <<'CLAIMS'
transpose<.*, @TRANSPOSE_NAIVE@> ; 0- ; unrolled LDG.*=8 STG.*=8 SHARED=0
transpose<unsigned short, (@TRANSPOSE_TILE@|@TRANSPOSE_PADDED@|@TRANSPOSE_SWIZZLED@)> ; 0- ; unrolled LDG.*=8 STS\.U16=8 LDS\.U16=8 STG.*=8
transpose<unsigned int, (@TRANSPOSE_TILE@|@TRANSPOSE_PADDED@|@TRANSPOSE_SWIZZLED@)> ; 0- ; unrolled LDG.*=8 STS=8 LDS=8 STG.*=8
transpose<unsigned long, (@TRANSPOSE_TILE@|@TRANSPOSE_PADDED@|@TRANSPOSE_SWIZZLED@)> ; 0- ; unrolled LDG.*=8 STS\.64=8 LDS\.64=8 STG.*=8
count_mistakes<.*> ; 0- ; untimed
CLAIMS
