# What the timed loops of `mma` must hold in SASS. scripts/sass/claims.sh reads this file.
# shellcheck shell=bash disable=SC2154

# A wait for each product would mean that ptxas had made them synchronous. It may unroll four rounds.
for n in 8 16 32 64 128 256; do
    echo "wgmma<$n, .> ; 90-90 ; required HGMMA\.64x${n}x16\.F32>=4 WARPGROUP\.DEPBAR.*<=4 SHARED=0 LDSM.*=0"
done

for n in 8 16 32 64; do
    for a in SHARED REGISTERS; do
        for b in SHARED REGISTERS; do
            loads=0
            [[ $a == REGISTERS ]] || loads=16
            [[ $b == REGISTERS ]] || loads=$((loads + 4 * ((n + 8) / 16)))
            echo "mma_sync<$n, @MMA_$a@, @MMA_$b@> ; 80- ; HMMA\.16816\.F32=$((2 * n)) LDSM.*=$loads SHARED=$loads"
        done
    done
done
echo 'mma_sync<.*> ; 0-79 ; untimed'
