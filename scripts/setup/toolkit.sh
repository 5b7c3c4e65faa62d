# Finds this machine's GPUs, and a CUDA Toolkit that can build for them.
# shellcheck shell=bash disable=SC2154

# Set by use_toolkit.
nvcc=
toolkit_extras=

# cached FOLDER NAME: the value of a variable in a build folder's CMake cache.
cached() { sed -n "s/^$2:[A-Z]*=//p" "$1/CMakeCache.txt" 2>/dev/null || true; }

nvcc_version() { "$1" --version 2>/dev/null | sed -nE 's/.*release ([0-9.]+),.*/\1/p'; }

# Every nvcc on this machine, with the user's own choices first.
installed_compilers() {
    local path real
    local -A seen=()
    {
        printf '%s\n' "${CUDACXX-}" "${CUDA_HOME:+$CUDA_HOME/bin/nvcc}" "${CUDA_PATH:+$CUDA_PATH/bin/nvcc}"
        type -aP nvcc || true
        cached "$root/build" CUDAToolkit_NVCC_EXECUTABLE
        echo /usr/local/cuda/bin/nvcc
        printf '%s\n' /usr/local/cuda-*/bin/nvcc | sort -rV
        printf '%s\n' /opt/cuda/bin/nvcc "$deps/cuda/bin/nvcc"
    } | while read -r path; do
        [[ -x $path ]] || continue
        real=$(realpath "$path")
        [[ -z ${seen[$real]-} ]] || continue
        seen[$real]=yes
        # The rest of a toolkit lies beside its nvcc, and not beside a link to that.
        if [[ -L $path || $path != /*/bin/nvcc ]]; then echo "$real"; else echo "$path"; fi
    done
}

ask_for_gpus() {
    local compiler
    # This is how nvcc's own -arch=native asks. Unlike nvidia-smi, it works on every Jetson and
    # heeds CUDA_VISIBLE_DEVICES.
    while read -r compiler; do
        "${compiler%/*}/__nvcc_device_query" 2>/dev/null | grep -xE '[0-9,]+' && return
    done < <(installed_compilers)
    [[ ${CUDA_VISIBLE_DEVICES-all} =~ ^(-.*)?$ ]] && return
    nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | grep -xE '[0-9.]+' | tr -d .
}

# The numbers in standard input, as in "80 90".
architecture_list() { { grep -oE '[0-9]+' || true; } | sort -nu | xargs; }

visible_architectures() { { ask_for_gpus || true; } | architecture_list; }

# Prints why an nvcc is of no use here, or nothing.
nvcc_problem() {
    local version driver
    version=$(nvcc_version "$1")
    driver=$(nvidia-smi --query-gpu=driver_version --format=csv,noheader 2>/dev/null |
        grep -m 1 -xE '[0-9.]+' || true)
    if ! at_least "$version" 12.0; then
        echo "it is CUDA ${version:-of no known version}, and 12 or 13 is needed"
    elif [[ $driver ]] && at_least "$version" 13.0 && ! at_least "$driver" 580; then
        echo "CUDA $version needs driver 580, and this is $driver"
    elif ! PATH=${1%/*}:$PATH "$1" -x cu -ptx /dev/null -o /dev/null &>/dev/null; then
        echo "CUDA $version does not work with this machine's C++ compiler and headers"
    fi
}

# knows_architectures NVCC [ARCH]...
knows_architectures() {
    local known arch
    known=$("$1" --list-gpu-code)
    for arch in "${@:2}"; do
        grep -qx "sm_$arch" <<<"$known" || return 1
    done
}

use_toolkit() {
    nvcc=$1
    if [[ $nvcc -ef $deps/cuda/bin/nvcc ]]; then
        PATH=$deps/cuda/bin:$PATH
        export CC=$deps/cuda/bin/cc
    fi
    toolkit_extras=$deps/cuda$(nvcc_version "$nvcc" | cut -d. -f1)-extras
    PATH=$PATH:${nvcc%/*}:$toolkit_extras/bin
}

# find_toolkit [ARCH]...: uses the first installed toolkit that works and knows those architectures.
find_toolkit() {
    local compilers compiler problem
    mapfile -t compilers < <(installed_compilers)
    for compiler in "${compilers[@]}"; do
        [[ $compiler -ef $deps/cuda/bin/nvcc ]] || fetch c++ || true
        problem=$(nvcc_problem "$compiler")
        if [[ -z $problem ]] && ! knows_architectures "$compiler" "$@"; then
            problem="it cannot build for all of ${*/#/sm_}"
        fi
        [[ -z $problem ]] && use_toolkit "$compiler" && return
        say "passing over $compiler: $problem"
    done
    return 1
}

# CUDA 12.9 serves every GPU from Maxwell to Blackwell, and drivers from 525 on. It refuses gcc 15
# and the headers of glibc 2.41, so it comes with a compiler and a glibc of its own. apt's toolkit is
# never used, because it brings driver libraries with it.
fetch_toolkit() {
    local compiler_packages
    read -ra compiler_packages <<<"$conda_compiler"
    [[ -x $deps/cuda/bin/nvcc && -x $deps/cuda/bin/cc ]] ||
        conda_install cuda cuda-version=12.9 cuda-nvcc-impl cuda-cudart-dev cuda-cudart-static \
            cuda-cupti-dev cuda-nvrtc cuda-sanitizer-api cuda-cuobjdump cuda-nvdisasm \
            "${compiler_packages[@]}"
}

# get_toolkit [ARCH]...: as find_toolkit, but fetches one if need be. If none knows the
# architectures, any will do: its PTX serves GPUs that are newer than it.
# shellcheck disable=SC2120
get_toolkit() {
    find_toolkit "$@" && return
    if fetch_toolkit && knows_architectures "$deps/cuda/bin/nvcc" "$@"; then
        use_toolkit "$deps/cuda/bin/nvcc"
    elif ! { (($#)) && find_toolkit 2>/dev/null; }; then
        say "no usable CUDA Toolkit 12 or 13 was found. Put its nvcc on PATH (on a cluster: module" \
            "load cuda), or install micromamba and run this again to get it from conda-forge."
        return 1
    fi
}

has_toolkit_extras() {
    has cuobjdump && has nvdisasm &&
        [[ -e ${nvcc%/*}/../compute-sanitizer/include/sanitizer.h ||
            -e $toolkit_extras/compute-sanitizer/include/sanitizer.h ]]
}

# The Sanitizer API and the disassembler, which a toolkit that was installed in pieces may lack.
fetch_toolkit_extras() {
    has_toolkit_extras ||
        conda_install "${toolkit_extras##*/}" "cuda-version=$(nvcc_version "$nvcc" | cut -d. -f1)" \
            cuda-sanitizer-api cuda-cuobjdump cuda-nvdisasm
}
