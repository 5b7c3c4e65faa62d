# What the timed loops of `staging` must hold in SASS. scripts/sass/claims.sh reads this file.
# shellcheck shell=bash disable=SC2154

cat <<'CLAIMS'
staging<@STAGING_NONE@> ; 0- ; LDG.*=16 SHARED=0
staging<(@STAGING_LOADS@|@STAGING_CP_ASYNC@|@STAGING_BULK@)> ; 0- ; LDS=16 LOOP=0
staging<@STAGING_LOADS@> ; 0- ; LDG\.E.*\.128.*=5 STS\.128=5
staging<@STAGING_CP_ASYNC@> ; 80- ; LDGSTS.*\.128=5 STS.*=0
staging<@STAGING_BULK@> ; 90- ; UBLKCP.*=1 STS.*=0 CALL.*=0
CLAIMS
