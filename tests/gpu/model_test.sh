#!/usr/bin/env bash
# What fix and layout print, on the GPU. Run by scripts/gpu-test.sh, with the build folder.
set -u
# shellcheck source=tests/helpers.sh
source "$(dirname "$0")/../helpers.sh"
program=$1/smembench

# confirm_fix CYCLES ARGUMENTS...: runs the command that fix prints.
confirm_fix() {
    expect 0 "$program" fix "${@:2}"
    sed -n '/^    smembench run/,$p' out | sed "1s|smembench run|'$program' run -o run|" >measure.sh
    expect 0 bash measure.sh
    equal "$(column run/pattern.csv cycles_per_request | xargs printf '%.0f ')" "$1 "
}

test_the_transpose_fix_holds() {
    confirm_fix '1 1 32 1' --tile 32x32 --element 4 --steps 32 --access store:i,lane --access load:lane,i
}

test_the_ldmatrix_fix_holds() {
    confirm_fix '4 4 32 4' --tile 64x64 --element 2 --steps 16 \
        --access 'store/16:4*i+lane/8,lane%8*8' --access 'ldmatrix.x4:i/4*16+lane%16,i%4*16+lane/16*8'
}

test_the_code_of_layout_runs() {
    local arch
    arch=$("$program" doctor --format csv | sed -n 's/^arch,//p')
    local arguments=(--arch "$arch" --static 3 'a:int[3]' 'b:double[5]' 'c:float4[3800]')
    "$program" layout "${arguments[@]}" --code |
        sed 's|// Your code goes here.|CHECK_ARRAYS(a, b, c)|' >layout.cuh
    nvcc -arch="$arch" -I. "$project/tests/gpu/layout_main.cu" -o main
    expect 0 "$program" layout "${arguments[@]}" --format csv
    equal "$(./main)" "right, blocks $(column out blocks_per_sm | cut -d' ' -f1)"
}

run_tests
