# What the timed loops of `histogram` must hold in SASS. scripts/sass/claims.sh reads this file.
# shellcheck shell=bash disable=SC2154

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
histogram_read<.*> ; 0- ; LDG\.E.*\.128.*=4 SHARED=0
histogram_packed<unsigned int, .*> ; 0- ; LDG\.E.*\.128.*=4 ATOMS\.ADD>=16
histogram_packed<unsigned (char|short), .*> ; 0- ; LDG\.E.*\.128.*=2 ATOMS\.ADD>=16
histogram_partition ; 0- ; LDG\.E.*\.128.*=4 ATOMS\.(ADD|POPC\.INC\.32)=16 STS\.U16=16
histogram_partition ; 0- ; LDG\.E.*\.128.*>=1 ATOMS\.(ADD|POPC\.INC\.32)>=8 STS.*=0
histogram_cluster<.*> ; 0-89 ; untimed
histogram_aggregated<.*> ; 0-69 ; untimed
CLAIMS
