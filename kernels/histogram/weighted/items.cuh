// Loading keys and weights, of any type, alignment and stride.
#pragma once

#include "kernels/histogram/binner.cuh"
#include "kernels/histogram/bins.cuh"
#include "kernels/histogram/weighted/pass.h"

#include <new>

constexpr uint32_t NO_BIN = ~0U;

__device__ inline uint32_t own_bin(uint64_t key) {
    return key >> 32 ? NO_BIN : static_cast<uint32_t>(key);
}

// The items from `begin` up to `end`.
struct ItemRange {
    uint32_t begin, end;
};

static __device__ __noinline__ uint64_t load_bytewise(const char *address, uint32_t bytes) {
    uint64_t bits = 0;
#pragma unroll 1
    for (uint32_t i = 0; i < bytes; i++)
        bits |= static_cast<uint64_t>(static_cast<uint8_t>(address[i])) << 8 * i;
    return bits;
}

// A key or weight for each item.
struct Column {
    const char *start;
    uint32_t stride;

    template <typename Bits> __device__ bool is_aligned() const {
        return (reinterpret_cast<uintptr_t>(start) | stride) % sizeof(Bits) == 0;
    }

    __device__ const char *address(uint32_t item) const {
        return start + static_cast<size_t>(item) * stride;
    }

    // By a warp, which asks L2 for one sector with each lane.
    __device__ void prefetch_items(uint32_t first, uint32_t end) const {
        const uint32_t per_sector = stride == 4 ? 8 : 4;
#pragma unroll 1
        for (uint32_t i = first + threadIdx.x % WARP * per_sector; i < end; i += WARP * per_sector)
            prefetch(address(i));
    }

    // Items a warp apart from `first` on, with `last` in place of any that lie past it.
    template <typename Bits, typename Out, int N>
    __device__ void load(uint32_t first, uint32_t last, Out (&out)[N]) const {
        if (is_aligned<Bits>()) {
#pragma unroll
            for (int i = 0; i < N; i++)
                out[i] =
                    __ldg(reinterpret_cast<const Bits *>(address(min(first + i * WARP, last))));
        } else {
#pragma unroll
            for (int i = 0; i < N; i++)
                out[i] = load_bytewise(address(min(first + i * WARP, last)), sizeof(Bits));
        }
    }
};

// A Binner takes many registers, so the block keeps one here, and only a call uses it.
static __shared__ Binning block_binning;
static __shared__ std::aligned_storage_t<sizeof(Binner), alignof(Binner)> block_binner;

// By the whole block, with a barrier to follow.
__device__ inline void start_binner(const Binning &binning, uint32_t keys) {
    if (threadIdx.x == 0)
        block_binning = binning;
    __syncthreads();
    Binner binner(block_binning);
    binner.survey_edges(keys);
    if (threadIdx.x == 0)
        new (&block_binner) Binner(binner);
}

static __device__ __noinline__ uint32_t bin_between_bounds(uint64_t key) {
    return reinterpret_cast<const Binner &>(block_binner).bin_of_bits(key);
}

// A batch is the items that a thread loads before it adds the first. Its warp's batches together
// start at item `first`, and any items from `end` on get no bin. `Bits` is the unsigned integer of
// a weight's size.
template <typename Bits> struct AnyBatch {
    static constexpr int ITEMS = 4;
    static constexpr bool HAS_BINNER = true;
    uint64_t keys[ITEMS];
    Bits weights[ITEMS];

    __device__ void load(Column all_keys, Column all_weights, uint32_t first, uint32_t end) {
        load_weights(all_weights, first, end);
        load_keys(all_keys, first, end);
    }

    __device__ void load_weights(Column all_weights, uint32_t first, uint32_t end) {
        all_weights.load<Bits>(first + threadIdx.x % WARP, end - 1, weights);
    }

    __device__ void load_keys(Column all_keys, uint32_t first, uint32_t end) {
        const uint32_t own = first + threadIdx.x % WARP;
        if (all_keys.stride == 8)
            all_keys.load<uint64_t>(own, end - 1, keys);
        else if (all_keys.stride == 4)
            all_keys.load<uint32_t>(own, end - 1, keys);
        else if (all_keys.stride == 2)
            all_keys.load<uint16_t>(own, end - 1, keys);
        else
            all_keys.load<uint8_t>(own, end - 1, keys);
    }

    __device__ void find_bins(const Binning &binning, uint32_t first, uint32_t end,
                              uint32_t (&bins)[ITEMS]) const {
        if (binning.has_bounds) {
#pragma unroll
            for (int i = 0; i < ITEMS; i++)
                bins[i] = bin_between_bounds(keys[i]);
        } else {
#pragma unroll
            for (int i = 0; i < ITEMS; i++)
                bins[i] = own_bin(keys[i]);
        }
#pragma unroll
        for (int i = 0; i < ITEMS; i++)
            bins[i] = first + threadIdx.x % WARP + i * WARP < end ? bins[i] : NO_BIN;
    }
};

// The same where WeightedPass.in_vectors allows it. It has the registers for more items, unless
// both their parts are long. If it is `Streamed`, its input is the first to leave the caches.
template <typename Key, typename Bits,
          int Items = (sizeof(Key) + sizeof(Bits) < 16 ? MOST_ITEMS_PER_BATCH : 4),
          bool Streamed = false>
struct VectorBatch {
    static constexpr int ITEMS = Items;
    static constexpr bool HAS_BINNER = false;
    Key keys[ITEMS];
    Bits weights[ITEMS];

    // A thread takes runs of items, each with 16 bytes of weights. Streamed keys get a shorter run,
    // so that no two loads share a sector.
    static constexpr int RUN = sizeof(uint4) / (Streamed ? sizeof(Key) : sizeof(Bits));

    template <typename Value>
    static __device__ void load_runs(Column column, uint32_t first, uint32_t end, Value padding,
                                     Value (&values)[ITEMS]) {
        using Vector = std::conditional_t<RUN * sizeof(Value) == sizeof(uint2), uint2, uint4>;
        const uint32_t own = first + threadIdx.x % WARP * RUN;
        const Value *from = reinterpret_cast<const Value *>(column.start) + own;
        const auto further = [](int i) { return i / RUN * RUN * WARP + i % RUN; };
        if (first + WARP * ITEMS <= end) {
#pragma unroll
            for (int i = 0; i < ITEMS; i += sizeof(Vector) / sizeof(Value)) {
                const Vector *vector = reinterpret_cast<const Vector *>(from + further(i));
                const Vector loaded = Streamed ? __ldcs(vector) : __ldg(vector);
                memcpy(&values[i], &loaded, sizeof loaded);
            }
        } else {
#pragma unroll
            for (int i = 0; i < ITEMS; i++)
                values[i] = own + further(i) < end ? __ldg(from + further(i)) : padding;
        }
    }

    __device__ void load(Column all_keys, Column all_weights, uint32_t first, uint32_t end) {
        load_keys(all_keys, first, end);
        load_weights(all_weights, first, end);
    }

    __device__ void load_keys(Column all_keys, uint32_t first, uint32_t end) {
        load_runs<Key>(all_keys, first, end, NO_BIN, keys);
    }

    __device__ void load_weights(Column all_weights, uint32_t first, uint32_t end) {
        load_runs<Bits>(all_weights, first, end, 0, weights);
    }

    __device__ void find_bins(const Binning &, uint32_t, uint32_t, uint32_t (&bins)[ITEMS]) const {
#pragma unroll
        for (int i = 0; i < ITEMS; i++)
            bins[i] = own_bin(keys[i]);
    }
};

// Calls `use` with values of the pass's `Bits`, and of the batch that suits its input.
template <typename Use>
cudaError_t with_batch(const HistogramJob &job, const WeightedPass &pass, Use use) {
    const auto with_bits = [&](auto bits) {
        using Bits = decltype(bits);
        return !pass.in_vectors             ? use(bits, AnyBatch<Bits>{})
               : job.binning.key_bytes == 4 ? use(bits, VectorBatch<uint32_t, Bits>{})
                                            : use(bits, VectorBatch<uint64_t, Bits>{});
    };
    return pass.weight_bytes == 4 ? with_bits(uint32_t{}) : with_bits(uint64_t{});
}
