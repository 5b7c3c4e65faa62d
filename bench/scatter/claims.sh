# What the timed loops of `scatter` must hold in SASS. scripts/sass/claims.sh reads this file.
# shellcheck shell=bash disable=SC2154

cat <<'CLAIMS'
scatter<(float|double), false, false> ; 60- ; REDG?\.E\.ADD\.F(32|64).*=8 SHARED=0
scatter<(float|double), false, true> ; 70- ; REDG?\.E\.ADD\.F(32|64).*=8 MATCH\.ANY>=1 SHARED=0
scatter<(float|double), true, false> ; 0- ; ATOMS\.CAS.*=8
scatter<(float|double), true, true> ; 70- ; ATOMS\.CAS.*=8 MATCH\.ANY>=1
scatter<(float|double), false, false> ; 0-59 ; (RED|ATOM)\.E.*>=9 SHARED=0
scatter<.*, true> ; 0-69 ; untimed
CLAIMS

# The exact sums add each weight to two or three words with native atomics. A Binner keeps its terms
# in local memory, and from sm_100 on a register or two may spill.
for weight in 'int 2' 'long 3'; do
    read -r bits words <<<"$weight"
    for key in int long; do
        items=$([[ $key$bits == longlong ]] && echo 4 || echo 8)
        kernel="weighted_sum<unsigned $bits, VectorBatch<unsigned $key, .*>"
        terms="LDG\.E.*\.128.*>=2 ATOMS\.ADD>=$((items * words))"
        # Pascal closes this loop with no branch that names its start.
        echo "$kernel ; 0-69 ; unrolled $terms"
        echo "$kernel ; 70-99 ; $terms"
        echo "$kernel ; 100- ; local $terms"
    done
    echo "weighted_sum<unsigned $bits, AnyBatch<.*> ; 0- ; local ATOMS\.ADD>=$((4 * words))"
    echo "weighted_sort<unsigned $bits, .*> ; 0- ; local unrolled ATOMS\.ADD>=16 STS\.U16>=16"
    echo "weighted_buckets<unsigned $bits> ; 0- ; local unrolled LDG\.E.*\.128.*>=3 ATOMS\.ADD>=$((8 * words))"
done
# An exchange fills its outboxes in two places, and adds a float to at most three words.
echo 'weighted_exchange<.*> ; 0-89 ; local unrolled ATOMS\.ADD>=92 STS\.U16>=32'
echo 'weighted_exchange<.*> ; 90-99 ; unrolled ATOMS\.ADD>=92 STS\.U16>=32 LDG\.E\.EF\.128>=8'
echo 'weighted_exchange<.*> ; 100- ; local unrolled ATOMS\.ADD>=92 STS\.U16>=32'
echo 'weighted_prepare ; 0- ; unrolled STG.*>=2'
echo 'weighted_(clear|finish<.*>) ; 0- ; unrolled STG.*>=2 SHARED=0'
