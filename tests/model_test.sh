#!/usr/bin/env bash
# explain, fix and layout, which need no GPU.
set -u
# shellcheck source=tests/helpers.sh
source "$(dirname "$0")/helpers.sh"
program=$1

# costs OP WIDTH INDEX 'WAVEFRONTS CONFLICTS'
costs() {
    expect 0 "$program" explain --op "$1" --width "$2" --index "$3" --format csv
    equal "$(column out wavefronts_predicted) $(column out conflicts_predicted)" "$4"
}

test_the_cases_that_trip_people() {
    costs load 16 lane '4 0'
    costs load 16 lane/2 '2 0'
    costs load 16 lane%8 '4 0'
    costs load 16 '8*lane' '32 28'
    costs store 16 lane/2 '4 0'
    costs store 4 0 '1 0'
    costs ldmatrix.x4 16 '8*lane' '32 28'
    costs ldmatrix.x4 16 '9*lane' '4 0'
    costs load 4 'tid < 16 ? threadIdx.x * 0x20u : 1' '16 15'
}

test_the_model_gives_every_measured_case() {
    local cases=$project/tests/data/patterns.csv
    expect 0 "$program" explain --batch "$cases" --format csv
    equal "$(column out wavefronts_predicted)" "$(column "$cases" wavefronts)"
    equal "$(column out conflicts_predicted)" "$(column "$cases" conflicts)"
    paste -d, out "$cases" | awk -F, 'NR > 1 && ($NF > 1.05 * $4 || $NF < 0.95 * $4) { exit 1 }'
}

test_explain_gives_reasons_and_drawings() {
    expect 0 "$program" explain --op load --width 4 --index 'lane*16' --active 'lane<6' --svg lanes.svg
    contains out 'In bank 0, lanes 0, 2, 4 collide'
    contains out ' 3!   4  .'
    contains out 'verified on sm_90'
    lacks out $'\033'
    xmllint --noout lanes.svg
    expect 0 "$program" explain --op load --width 16 --index lane/2
    contains out 'merge into groups of 16'
    expect 0 "$program" explain --op load --width 8 --index lane
    contains out 'lanes 0 and 1 differ'
}

test_offsets_come_from_a_dump() {
    { echo '# dumped' && seq 0 128 3840 | xargs printf '0x%x, ' && echo -; } >offsets
    expect 0 "$program" explain --op store --width 4 --offsets offsets --format json
    contains out '"wavefronts_predicted": 31'
    seq 0 4 120 >short
    refuses 'there are 31 offsets' "$program" explain --op load --width 4 --offsets short
    seq 0 4 124 >odd
    refuses 'lane 1: the address 4 is misaligned' "$program" explain --op load --width 8 --offsets odd
}

bad_index() { refuses "$2" "$program" explain --op load --width 4 --index "$1"; }

test_bad_expressions_point_at_the_place_and_name_the_lane() {
    bad_index '64 + 32 / (lane - 5)' 'lane 5: division by zero, at column 9'
    equal "$(tail -n 1 err)" '          ^'
    bad_index '(lane * 0x7fffffff) & 1' 'lane 2: overflow'
    bad_index '1 << lane + 1 & 0' 'lane 31: overflow'
    bad_index '3 - lane' 'lane 4: the address -4 is negative'
    bad_index '58081 + lane' 'lane 31: the address 232448 is past'
    bad_index 'lane + row' "unknown name 'row'"
    bad_index 'lane +' 'expected a number'
    bad_index '1.5' 'not a C integer'
    bad_index "$(printf '(%.0s' {1..65})1" 'limit of 64'
    costs load 4 '58080 + lane' '1 0'
    costs load 4 'lane ? 32 / lane : 0' '2 1'
}

best() { sed -n 2p out; }

test_fix_finds_the_well_known_swizzles() {
    expect 0 "$program" fix --tile 32x32 --element 4 --steps 32 --access store:i,lane --access load:lane,i --format csv
    equal "$(best)" '"Swizzle<5,0,5>",row * 32 + (col ^ (row & 31)),0,64,64'
    contains out 'pad 1,row * 33 + col,128,64,64'
    expect 0 "$program" fix --tile 64x64 --element 2 --steps 16 --access 'store/16:4*i+lane/8,lane%8*8' \
        --access 'ldmatrix.x4:i/4*16+lane%16,i%4*16+lane/16*8'
    equal "$(best | tr -s ' ')" 'Swizzle<3,3,3> row * 64 + (col ^ ((row << 3) & 56)) 0 128 128'
    sed -n '/^    smembench run/,$p' out | sed "1s|smembench run|'$program' run --dry-run|" >measure.sh
    expect 0 bash measure.sh
    contains out '# 4 points'
}

test_fix_goes_beyond_cute_and_admits_defeat() {
    expect 0 "$program" fix --tile 128x128 --element 4 --steps 128 --access load:lane,i --access 'load:4*lane,i' --format csv
    [[ $(best) == xor,*,0,256,256 ]]
    expect 0 "$program" fix --tile 1x1024 --element 4 --steps 64 --access 'load:0,(lane*2654435761u*(2*i+1)>>9)%1024'
    contains out 'No layout that was tried reaches the ideal'
    refuses 'lane 16, i=0: the access at row 16 reaches outside' "$program" fix --tile 16x16 --element 4 --access load:lane,0
    refuses 'misaligned' "$program" fix --tile 32x32 --element 4 --access load/16:lane,1
}

test_fix_reads_operations_in_any_case() {
    expect 0 "$program" fix --tile 16x64 --element 2 --access 'ldmatrix.x4:lane%16,lane/16*8'
    mv out lower
    expect 0 "$program" fix --tile 16x64 --element 2 --access 'LDMATRIX.X4:lane%16,lane/16*8'
    cmp lower out
}

layout() { expect 0 "$program" layout --format csv "$@"; }

test_layout_knows_the_limits() {
    layout --arch sm_90 'a:char[49152]'
    equal "$(column out opt_in) $(column out blocks_per_sm)" 'no 4'
    layout --arch sm_90 --static 1 'a:char[49152]'
    equal "$(column out opt_in)" yes
    layout --arch sm_90,sm_86 'a:float[32Ki]'
    equal "$(column out fits) $(column out blocks_per_sm)" 'yes no 1 0'
    layout --arch 90 'a:int[3]' 'b:double[2*2]' 'c:float3[1]' 'd:struct(64,32)[2][2]'
    equal "$(column out offset) $(column out launch_bytes)" '0 16 48 64 320 320 320 320'
    refuses "unknown type 'flaot'" "$program" layout 'a:flaot[3]'
    refuses 'overflow' "$program" layout 'a:float[1<<30][1<<30]'
    refuses 'used twice' "$program" layout 'a:int[1]' 'a:int[1]'
    refuses "unknown architecture 'sm_91'" "$program" layout --arch sm_91 'a:int[1]'
}

# The compiler itself confirms each type's size and alignment.
test_the_printed_code_compiles() {
    local type arrays=() count=0
    for type in char bool short 'unsigned int' 'long long' double size_t uint16_t char3 uchar4 short2 short3 \
        int2 uint3 float4 double2 double3 half half2 nv_bfloat16 nv_bfloat162 __nv_fp8_e4m3 'struct(24,8)'; do
        arrays+=("a$count:${type}[3]" "gap$count:char[1]")
        count=$((count + 1))
    done
    layout --arch sm_90 "${arrays[@]}" 'big:float[16Ki]'
    awk -F, '$2 ~ /^a/ { printf "static_assert(3 * sizeof *%s == %d && %d %% alignof(decltype(*%s)) == 0);\n", $2, $4, $3, $2 }' out >asserts
    "$program" layout --code "${arrays[@]}" 'big:float[16Ki]' | sed '/Your code goes here/r asserts' >code.cu
    contains code.cu cudaFuncAttributeMaxDynamicSharedMemorySize
    expect 0 nvcc -std=c++17 -c code.cu
}

run_tests
