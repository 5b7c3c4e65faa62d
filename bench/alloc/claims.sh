# What the timed loops of `alloc` must hold in SASS. scripts/sass/claims.sh reads this file.
# shellcheck shell=bash disable=SC2154

cat <<'CLAIMS'
alloc<(@ALLOC_STATIC@|@ALLOC_DYNAMIC@|@ALLOC_SPLIT@|@ALLOC_FIXED_PITCH@|@ALLOC_RUNTIME_PITCH@|@ALLOC_INLINED@|@ALLOC_NOINLINE@), .*> ; 0- ; LDS=32 SHARED=32
alloc<@ALLOC_GENERIC@, .*> ; 0- ; LD\.E(\.CV|\.STRONG\.SYS)?=32 SHARED=0
CLAIMS
