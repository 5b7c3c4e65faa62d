# What the timed loops of `interference` must hold in SASS. scripts/sass/claims.sh reads this file.
# shellcheck shell=bash disable=SC2154

for width in 4 16; do
    echo "interference<@INTERFERENCE_LOAD@, $width, .> ; 0- ; LDS${suffix[$width]}=32 SHARED=32 LDG?\..*=0"
    echo "interference<@INTERFERENCE_STORE@, $width, .> ; 0- ; STS${suffix[$width]}=32 SHARED=32 LDG?\..*=0"
done

# The traffic's loop has one more load, which polls the flag.
cat <<'CLAIMS'
interference<.*, @TRAFFIC_LOAD@> ; 0- ; LDG?\..*128.*=4 LDG?\..*=5 SHARED=0
interference<.*, @TRAFFIC_COPY@> ; 80- ; LDGSTS.*BYPASS.*128.*=4 LDG?\..*=1 STS.*=0
collect_cycles ; 0- ; untimed
CLAIMS
