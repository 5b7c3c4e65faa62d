# What the timed loops of `init` must hold in SASS. scripts/sass/claims.sh reads this file.
# shellcheck shell=bash disable=SC2154

cat <<'CLAIMS'
init<@INIT_BARRIER@> ; 0- ; BAR.*=4 SHARED=0
init<(@INIT_ONE_THREAD@|@INIT_ONE_WARP@|@INIT_ALL_THREADS@)> ; 0- ; BAR.*=8 STS=4 LDS=4
init<@INIT_CLEAR_WORDS@> ; 0- ; BAR.*=8 STS>=4 STS\..*=0 LDS=4
init<@INIT_CLEAR_VECTORS@> ; 0- ; BAR.*=8 STS\.128>=4 STS=0 LDS=4
CLAIMS
