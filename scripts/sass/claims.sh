#!/usr/bin/env bash
# What each kernel's timed loop must hold. check.awk describes the form; the numbers in a kernel's
# name are its template arguments. The atomics' claims come from tests/atomics_claims.c.
set -euo pipefail

declare -A suffix=([1]='\.U8' [2]='\.U16' [4]='' [8]='\.64' [16]='\.128')
declare -A matrices=([1]='' [2]='\.2' [4]='\.4')

for width in 1 2 4 8 16; do
    load="LDS${suffix[$width]}" store="STS${suffix[$width]}"
    echo "access_(throughput|latency)<0, $width> ; 0- ; $load=32 SHARED=32"
    echo "access_throughput<1, $width> ; 0- ; $store=32 SHARED=32"
    echo "access_latency<1, $width> ; 0- ; $store=32 $load=32 SHARED=64"
    for piece in 1 2 4 8 16; do
        loads=$((8 * width / piece))
        ((piece > width)) ||
            echo "align_offset<$width, $piece> ; 0- ; LDS${suffix[$piece]}=$loads SHARED=$loads"
    done
done

for count in 1 2 4; do
    load="LDSM\.16\.M88${matrices[$count]}" store="STSM\.16\.M88${matrices[$count]}"
    echo "access_(throughput|latency)<4, $count> ; 75- ; $load=32 SHARED=32"
    echo "access_throughput<5, $count> ; 90- ; $store=32 SHARED=32"
    echo "access_latency<5, $count> ; 90- ; $store=32 $load=32 SHARED=64"
done

for words in 1 2 4; do
    wide=${suffix[$((4 * words))]}
    echo "dot<uint$words> ; 0- ; LDG\.E$wide(\.SYS)?=2 STS$wide=2 LDS$wide=2 SHARED=4"
done

# A loop over keys has four 16-byte loads in flight, and one atomic for each of their keys.
declare -A keys=([char]=16 [short]=8 [int]=4)
wide_load='LDG\.E.*\.128.*'
for key in char short int; do
    each=${keys[$key]}
    shared="histogram_(copies|sliced)<unsigned $key.*>"
    echo "$shared ; 0-79 ; $wide_load=4 ATOMS\.ADD=$((4 * each))"
    echo "$shared ; 80- ; $wide_load=4 ATOMS\.POPC\.INC\.32=$((4 * each))"
    echo "histogram_global<unsigned $key> ; 0- ; $wide_load=2 REDG?\.E\.ADD.*=$((2 * each))"
    echo "histogram_aggregated<unsigned $key> ; 70- ; $wide_load=2 MATCH\.ANY>=$((2 * each))"
    echo "histogram_cluster<unsigned $key> ; 90- ; $wide_load=4 ATOM\.E\.ADD.*=$((4 * each))"
done

cat <<'CLAIMS'
access_(throughput|latency)<2, 4> ; 0- ; ATOMS\.ADD=32 SHARED=32
access_throughput<3, 4> ; 0-79 ; ATOMS\.ADD=32 SHARED=32
access_throughput<3, 4> ; 80- ; ATOMS\.POPC\.INC\.32=32 SHARED=32
access_latency<3, 4> ; 0-79 ; ATOMS\.ADD=32 LDS=32
access_latency<3, 4> ; 80- ; ATOMS\.POPC\.INC\.32=32 LDS=32
alloc<[0-6], .*> ; 0- ; LDS=32 SHARED=32
alloc<7, .*> ; 0- ; LD\.E(\.CV|\.STRONG\.SYS)?=32 SHARED=0
align_(static|dynamic)<.*> ; 0- ; LDS_BYTES=128
align_(static|dynamic)<(16|128), .*> ; 0- ; LDS\.128=8
align_record<[02]> ; 0- ; LDS=24 SHARED=24
align_record<1> ; 0- ; LDS\.128=8 SHARED=8
histogram_read<.*> ; 0- ; LDG\.E.*\.128.*=4 SHARED=0
histogram_packed<unsigned int, .*> ; 0- ; LDG\.E.*\.128.*=4 ATOMS\.ADD>=16
histogram_packed<unsigned (char|short), .*> ; 0- ; LDG\.E.*\.128.*=2 ATOMS\.ADD>=16
histogram_partition ; 0- ; LDG\.E.*\.128.*=4 ATOMS\.(ADD|POPC\.INC\.32)=16 STS\.U16=16
histogram_partition ; 0- ; LDG\.E.*\.128.*>=1 ATOMS\.(ADD|POPC\.INC\.32)>=8 STS.*=0
scatter<(float|double), false, false> ; 60- ; REDG?\.E\.ADD\.F(32|64).*=8 SHARED=0
scatter<(float|double), false, true> ; 70- ; REDG?\.E\.ADD\.F(32|64).*=8 MATCH\.ANY>=1 SHARED=0
scatter<(float|double), true, false> ; 0- ; ATOMS\.CAS.*=8
scatter<(float|double), true, true> ; 70- ; ATOMS\.CAS.*=8 MATCH\.ANY>=1
scatter<(float|double), false, false> ; 0-59 ; (RED|ATOM)\.E.*>=9 SHARED=0
occupancy ; 0- ; LDG\.E\.(CG|STRONG\.GPU)=1 LOOP=0
transpose<.*, 1> ; 0- ; unrolled LDG.*=8 STG.*=8 SHARED=0
transpose<unsigned short, [234]> ; 0- ; unrolled LDG.*=8 STS\.U16=8 LDS\.U16=8 STG.*=8
transpose<unsigned int, [234]> ; 0- ; unrolled LDG.*=8 STS=8 LDS=8 STG.*=8
transpose<unsigned long, [234]> ; 0- ; unrolled LDG.*=8 STS\.64=8 LDS\.64=8 STG.*=8
init<0> ; 0- ; BAR.*=4 SHARED=0
init<[123]> ; 0- ; BAR.*=8 STS=4 LDS=4
init<4> ; 0- ; BAR.*=8 STS>=4 STS\..*=0 LDS=4
init<5> ; 0- ; BAR.*=8 STS\.128>=4 STS=0 LDS=4
storage_array<0> ; 0- ; (IMAD|XMAD).*>=16 (LD|ST)[SGL]?(\..*)?=0
storage_array<1> ; 0- ; local LDL.*=16 STL.*=16
storage_array<2> ; 0- ; LDS=16 STS=16
storage_array<3> ; 0- ; LDG.*=16 STG.*=16
storage_array<4> ; 0- ; LDG?\.E.*=16 STG?\.E.*=16
storage_table<5> ; 0- ; LDS=16
storage_table<6> ; 0- ; LDC>=16 SHARED=0
storage_table<7> ; 0- ; TLDS?\..*=16
storage_table<8> ; 0- ; LDG.*=16
storage_phases<.*> ; 0- ; unrolled LDG.*=32 STS=64 LDS=64
staging<0> ; 0- ; LDG.*=16 SHARED=0
staging<[123]> ; 0- ; LDS=16 LOOP=0
staging<1> ; 0- ; LDG\.E.*\.128.*=5 STS\.128=5
staging<2> ; 80- ; LDGSTS.*\.128=5 STS.*=0
staging<3> ; 90- ; UBLKCP.*=1 STS.*=0
neighbour<0, 4, .*> ; 90- ; LD\.E\.STRONG\.SYS=8
neighbour<0, 16, .*> ; 90- ; LD\.E\.128\.STRONG\.SYS=8
neighbour<1, 4, .*> ; 90- ; ST\.E\.STRONG\.SYS=8
neighbour<1, 16, .*> ; 90- ; ST\.E\.128\.STRONG\.SYS=8
neighbour<2, 4, .*> ; 90- ; ATOM\.E\.ADD.*=8 LOOP=0

# Never launched there: the plan skips these points.
access_(throughput|latency)<4, .> ; 0-74 ; untimed
access_(throughput|latency)<5, .>|histogram_cluster<.*>|neighbour<.*> ; 0-89 ; untimed
histogram_aggregated<.*>|scatter<.*, true> ; 0-69 ; untimed

# Helpers, the baseline's own kernels, and the pitfalls.
gate|evict|fill.*|count_mistakes<.*>|empty_kernel<.*>|cub::.*|pitfall_.* ; 0- ; untimed
CLAIMS
