# What the timed loops of `storage` must hold in SASS. scripts/sass/claims.sh reads this file.
# shellcheck shell=bash disable=SC2154

cat <<'CLAIMS'
storage_array<@ARRAY_REGISTERS@> ; 0- ; (IMAD|XMAD).*>=16 (LD|ST)[SGL]?(\..*)?=0
storage_array<@ARRAY_LOCAL@> ; 0- ; local LDL.*=16 STL.*=16
storage_array<@ARRAY_SHARED@> ; 0- ; LDS=16 STS=16
storage_array<@ARRAY_GLOBAL@> ; 0- ; LDG.*=16 STG.*=16
storage_array<@ARRAY_HEAP@> ; 0- ; LDG?\.E.*=16 STG?\.E.*=16
storage_table<@TABLE_SHARED@, .*> ; 0- ; LDS=16
storage_table<@TABLE_CONSTANT@, .*> ; 0- ; LDC>=16 SHARED=0
storage_table<@TABLE_TEXTURE@, .*> ; 0- ; TLDS?\..*=16
storage_table<@TABLE_GLOBAL@, .*> ; 0- ; LDG.*=16
storage_phases<.*> ; 0- ; unrolled LDG.*=32 STS=64 LDS=64
CLAIMS
