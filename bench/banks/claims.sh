# What the timed loops of `banks` must hold in SASS. scripts/sass/claims.sh reads this file.
# shellcheck shell=bash disable=SC2154

for width in 1 2 4 8 16; do
    load="LDS${suffix[$width]}" store="STS${suffix[$width]}"
    echo "access_(throughput|latency)<@ACCESS_LOAD@, $width> ; 0- ; $load=32 SHARED=32"
    echo "access_throughput<@ACCESS_STORE@, $width> ; 0- ; $store=32 SHARED=32"
    echo "access_latency<@ACCESS_STORE@, $width> ; 0- ; $store=32 $load=32 SHARED=64"
done

declare -A matrices=([1]='' [2]='\.2' [4]='\.4')
for count in 1 2 4; do
    load="LDSM\.16\.M88${matrices[$count]}" store="STSM\.16\.M88${matrices[$count]}"
    echo "access_(throughput|latency)<@ACCESS_LDMATRIX@, $count> ; 75- ; $load=32 SHARED=32"
    echo "access_throughput<@ACCESS_STMATRIX@, $count> ; 90- ; $store=32 SHARED=32"
    echo "access_latency<@ACCESS_STMATRIX@, $count> ; 90- ; $store=32 $load=32 SHARED=64"
done

cat <<'CLAIMS'
access_(throughput|latency)<@ACCESS_ADD@, 4> ; 0- ; ATOMS\.ADD=32 SHARED=32
access_throughput<@ACCESS_INC@, 4> ; 0-79 ; ATOMS\.ADD=32 SHARED=32
access_throughput<@ACCESS_INC@, 4> ; 80- ; ATOMS\.POPC\.INC\.32=32 SHARED=32
access_latency<@ACCESS_INC@, 4> ; 0-79 ; ATOMS\.ADD=32 LDS=32
access_latency<@ACCESS_INC@, 4> ; 80- ; ATOMS\.POPC\.INC\.32=32 LDS=32
access_(throughput|latency)<@ACCESS_LDMATRIX@, .> ; 0-74 ; untimed
access_(throughput|latency)<@ACCESS_STMATRIX@, .> ; 0-89 ; untimed
CLAIMS
