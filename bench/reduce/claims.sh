# What the timed loops of `reduce` must hold in SASS. scripts/sass/claims.sh reads this file.
# shellcheck shell=bash disable=SC2154

# A double takes two shuffles.
declare -A words=([I32]=1 [F32]=1 [F64]=2)
for type in I32 F32 F64; do
    per_value=${words[$type]}
    echo "lone_shuffle<@REDUCE_$type@> ; 0- ; SHFL\.IDX=$((32 * per_value)) SHARED=0"
    echo "block_sum<@REDUCE_WARP_ATOMIC@, @REDUCE_$type@, .*> ; 0- ; SHFL\.DOWN=$((5 * per_value)) ATOMS.*=1 BAR.*=2"
    for levels in 5 6 7 8 9 10; do
        sized="@REDUCE_$type@, $((1 << levels))"
        echo "block_sum<(@REDUCE_INTERLEAVED@|@REDUCE_SEQUENTIAL@), $sized> ; 0- ; STS.*=$((levels + 1)) LDS.*>=$levels SHFL.*=0"
        echo "block_sum<@REDUCE_SHUFFLE@, $sized> ; 0- ; SHFL\.DOWN=$((levels * per_value)) SHARED=$((levels > 5 ? 2 : 0))"
    done
done

# The lanes of a retry loop must come together again before the barrier.
cat <<'CLAIMS'
block_sum<@REDUCE_REDUX@, @REDUCE_I32@, 32> ; 80- ; REDUX.*=1 SHFL.*=0 SHARED=0
block_sum<@REDUCE_REDUX@, @REDUCE_I32@, (64|128|256|512|1024)> ; 80- ; REDUX.*=2 SHFL.*=0 SHARED=2
block_sum<@REDUCE_REDUX@, .*> ; 0-79 ; untimed
block_sum<@REDUCE_ATOMIC@, @REDUCE_I32@, .*> ; 0- ; ATOMS\.ADD=1 (SHFL|REDUX).*=0 BAR.*=2
block_sum<@REDUCE_ATOMIC@, (@REDUCE_F32@|@REDUCE_F64@), .*> ; 0- ; ATOMS\.CAS.*=1 SHFL.*=0 BAR.*=2
block_sum<(@REDUCE_ATOMIC@|@REDUCE_WARP_ATOMIC@), (@REDUCE_F32@|@REDUCE_F64@), .*> ; 0- ; ATOMS.*=1 BAR.*=2 (BSYNC|WARPSYNC|SYNC|BRK).*>=1
block_sum<@REDUCE_CUB@, .*> ; 0- ; (SHFL|REDUX).*>=1 ATOMS.*=0
CLAIMS
