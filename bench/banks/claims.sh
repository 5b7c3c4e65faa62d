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
    for trans in '' _TRANS; do
        shape="16\.M${trans:+T}88${matrices[$count]}"
        load="LDSM\.$shape" store="STSM\.$shape"
        echo "access_(throughput|latency)<@ACCESS_LDMATRIX$trans@, $count> ; 75- ; $load=32 SHARED=32"
        echo "access_throughput<@ACCESS_STMATRIX$trans@, $count> ; 90- ; $store=32 SHARED=32"
        echo "access_latency<@ACCESS_STMATRIX$trans@, $count> ; 90- ; $store=32 $load=32 SHARED=64"
    done
done

for width in 4 8; do
    # Pascal spells the wide exchange EXCH.U64.
    echo "access_(throughput|latency)<@ACCESS_EXCH@, $width> ; 0- ; ATOMS\.EXCH${suffix[$width]/64/U?64}=32 SHARED=32"
    echo "access_(throughput|latency)<@ACCESS_CAS@, $width> ; 0- ; ATOMS\.CAS${suffix[$width]}=32 SHARED=32"
done

# SHARED is not claimed here: the compiler puts loads that never run in front of a cp.async.
for width in 4 8 16; do
    echo "access_throughput<@ACCESS_COPY_CA@, $width> ; 80- ; LDGSTS\.E${suffix[$width]}=512 STS.*=0"
    echo "access_latency<@ACCESS_COPY_CA@, $width> ; 80- ; LDGSTS\.E${suffix[$width]}=32 DEPBAR.*=32"
done

cat <<'CLAIMS'
access_(throughput|latency)<@ACCESS_ADD@, 4> ; 0- ; ATOMS\.ADD=32 SHARED=32
access_throughput<@ACCESS_INC@, 4> ; 0-79 ; ATOMS\.ADD=32 SHARED=32
access_throughput<@ACCESS_INC@, 4> ; 80- ; ATOMS\.POPC\.INC\.32=32 SHARED=32
access_latency<@ACCESS_INC@, 4> ; 0-79 ; ATOMS\.ADD=32 LDS=32
access_latency<@ACCESS_INC@, 4> ; 80- ; ATOMS\.POPC\.INC\.32=32 LDS=32
access_(throughput|latency)<@ACCESS_COPY_CG@, 16> ; 80- ; LDGSTS\.E\.BYPASS\.128=32 DEPBAR.*>=8 STS.*=0
access_(throughput|latency)<(@ACCESS_COPY_CA@|@ACCESS_COPY_CG@), .*> ; 0-79 ; untimed
access_(throughput|latency)<(@ACCESS_LDMATRIX@|@ACCESS_LDMATRIX_TRANS@), .> ; 0-74 ; untimed
access_(throughput|latency)<(@ACCESS_STMATRIX@|@ACCESS_STMATRIX_TRANS@), .> ; 0-89 ; untimed
CLAIMS
