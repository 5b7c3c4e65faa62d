#include "kernels/access.cuh"

// What is to be written at a byte offset, in the low bytes. The data depends on the address alone,
// so lanes that overlap agree on it.
static __device__ uint32_t data_at(int offset, uint32_t seed) {
    return ~seeded_word(offset / 4, seed) >> 8 * (offset & 3);
}

template <int Kind> static __device__ uint32_t operand_word(const AccessJob &job, int lane, int i) {
    if constexpr (Kind == ACCESS_ADD) {
        return job.seed + lane;
    } else if constexpr (Kind == ACCESS_STMATRIX) {
        // A lane holds word lane % 4 of row lane / 4.
        return data_at(job.offsets[8 * i + lane / 4] + lane % 4 * 4, job.seed);
    } else if constexpr (Kind == ACCESS_STMATRIX_TRANS) {
        // A lane holds column lane / 4 of two neighbouring rows.
        const int row = 8 * i + lane % 4 * 2;
        return (data_at(job.offsets[row] + lane / 4 * 2, job.seed) & 0xffff) |
               data_at(job.offsets[row + 1] + lane / 4 * 2, job.seed) << 16;
    } else {
        return data_at(job.offsets[lane] + 4 * i, job.seed);
    }
}

// Returns the sum of what it loaded.
template <int Kind, int Size>
static __device__ uint32_t make_request(uint32_t address, uint4 value, const char *source) {
    if constexpr (Kind == ACCESS_LOAD)
        return word_sum(shared_load<Size>(address));
    else if constexpr (is_ldmatrix<Kind>)
        return word_sum(load_matrices<Size, is_transposed<Kind>>(address));
    else if constexpr (Kind == ACCESS_STORE)
        shared_store<Size>(address, value);
    else if constexpr (is_stmatrix<Kind>)
        store_matrices<Size, is_transposed<Kind>>(address, value);
    else if constexpr (Kind == ACCESS_ADD)
        shared_add(address, value.x);
    else if constexpr (Kind == ACCESS_INC)
        shared_increment(address);
    else if constexpr (Kind == ACCESS_EXCH)
        shared_exchange<Size>(address, value);
    else if constexpr (Kind == ACCESS_CAS)
        shared_compare_and_swap<Size>(address, {~value.x, ~value.y}, value);
    else
        copy_async<Size, Kind == ACCESS_COPY_CG>(address, source);
    return 0;
}

template <int Kind, int Size>
static __global__ __launch_bounds__(FULL_BLOCK) void access_throughput(const AccessJob job) {
#pragma unroll 1
    for (int i = threadIdx.x; i < job.words; i += FULL_BLOCK)
        image[i] = seeded_word(i, job.seed);
    const int lane = threadIdx.x % WARP;
    const int offset = job.offsets[lane];
    const uint4 value = {operand_word<Kind>(job, lane, 0), operand_word<Kind>(job, lane, 1),
                         operand_word<Kind>(job, lane, 2), operand_word<Kind>(job, lane, 3)};
    const int warp = threadIdx.x / WARP;
    constexpr int row_bytes = Kind == ACCESS_COPY_CG ? ACCESS_SOURCE_ROW_BYTES : 0;
    const char *source = job.source + warp * ACCESS_SOURCE_ROWS_PER_WARP * row_bytes + lane * Size;
    uint32_t address = shared_address(image) + max(offset, 0);
    int slots[ACCESS_SLOTS_PER_WARP] = {};
#pragma unroll
    for (int i = 0; Kind == ACCESS_COPY_CG && i < ACCESS_SLOTS_PER_WARP; i++)
        slots[i] = job.slots[warp * ACCESS_SLOTS_PER_WARP + i];
    uint32_t sum = 0;

    const long long start = start_clock();
    if ((is_matrix<Kind> || offset >= 0) && (Kind != ACCESS_COPY_CG || warp < job.warps)) {
#pragma unroll 1
        for (int round = 0; round < job.rounds; round++) {
#pragma unroll
            for (int i = 0; i < access_round_requests(AccessKind(Kind)); i++) {
                if constexpr (is_matrix<Kind>)
                    address += job.zero;
                const int slot = i % ACCESS_SLOTS_PER_WARP;
                sum +=
                    make_request<Kind, Size>(address + slots[slot], value,
                                             source + i % ACCESS_SOURCE_ROWS_PER_WARP * row_bytes);
                if (Kind == ACCESS_COPY_CG && slot == ACCESS_SLOTS_PER_WARP - 1)
                    wait_for_copies();
            }
        }
    }
    if constexpr (is_copy<Kind>)
        wait_for_copies();
    // A barrier does not wait for writes that are still queued, but a shuffle queues behind them.
    if constexpr (Kind != ACCESS_LOAD && !is_ldmatrix<Kind>)
        sum += __syncthreads_or(__shfl_xor_sync(ALL_LANES, lane, 1) & job.zero);
    stop_clock(start, job.clocks);

#pragma unroll 1
    for (int i = threadIdx.x; i < job.words; i += FULL_BLOCK)
        sum += image[i] * (2 * i + 1);
    job.out[thread_in_grid()] = sum;
}

cudaError_t access_throughput_launch(const AccessJob *job) {
    return with_access(*job, [&](auto kind, auto size) {
        return launch(access_throughput<CONSTANT(kind), CONSTANT(size)>,
                      {job->blocks, FULL_BLOCK, 4 * job->words}, *job);
    });
}
