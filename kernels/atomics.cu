#include "kernels/atomics.h"
#include "kernels/float_atomics.cuh"

#include <tuple>

template <int Type>
using Value =
    std::tuple_element_t<Type, std::tuple<unsigned, unsigned long long, float, double, __half>>;

template <int Op, typename T> static __device__ T apply(T *cell, T one, T step, T rank) {
    if constexpr (Op == ATOMIC_INC)
        return add_atomically(cell, T(1.0f));
    else if constexpr (Op == ATOMIC_ADD)
        return add_atomically(cell, one);
    else if constexpr (Op == ATOMIC_MAX && std::is_integral_v<T>)
        return atomicMax(cell, step + rank);
    else if constexpr (Op == ATOMIC_MAX)
        return retry(cell, [=](T old) { return old > step + rank ? old : step + rank; });
    else if constexpr (Op == ATOMIC_EXCH && sizeof(T) == 2)
        return retry(cell, [=](T) { return step + one; });
    else if constexpr (Op == ATOMIC_EXCH)
        return same_bits<T>(
            atomicExch(reinterpret_cast<Bits<T> *>(cell), same_bits<Bits<T>>(step + one)));
    else
        return swap_if(cell, step, step + one);
}

template <int Space, int Type, int Op, int Result>
static __global__ __launch_bounds__(FULL_BLOCK) void atomics(const AtomicsJob job) {
    if constexpr (Type != TYPE_HALF || HAS_HALF_ATOMICS) {
        using T = Value<Type>;
        __shared__ Bits<T> shared_cells[Space == SPACE_SHARED ? FULL_BLOCK : 1];
        uint64_t *own = static_cast<uint64_t *>(job.cells) + blockIdx.x * blockDim.x;
        T *cells = Space == SPACE_SHARED ? reinterpret_cast<T *>(shared_cells)
                                         : reinterpret_cast<T *>(own);
        cells[threadIdx.x] = T(job.initial);
        const T one = T(job.one);
        const T rank = T(threadIdx.x % job.sharers);
        T step = T(job.zero);
        const uint32_t place = threadIdx.x / job.sharers;
        uint32_t results = 0;

        const long long start = start_clock();
#pragma unroll 1
        for (int done = 0; done < job.steps; done += ATOMIC_UNROLL) {
#pragma unroll
            for (int i = 0; i < ATOMIC_UNROLL; i++, step = step + one) {
                [[maybe_unused]] const uint32_t old =
                    same_bits<Bits<T>>(apply<Op>(cells + place, one, step, rank));
                if constexpr (Result == RESULT_USED)
                    results += old;
            }
        }
        // A global atomic whose result is unused may still be on its way; a load queues behind it.
        // A fence would do too, but ptxas then turns every RED into the slower ATOM.
        volatile Bits<T> *cell = reinterpret_cast<Bits<T> *>(cells + place);
        if (Space == SPACE_GLOBAL)
            results += __syncthreads_or(*cell & job.zero);
        stop_clock(start, job.clocks);

        const Bits<T> last = *cell;
        job.out[thread_in_grid()] = static_cast<int>(same_bits<T>(last));
        __syncthreads();
        own[threadIdx.x] = results;
    }
}

// One warp's dependent requests, at each of its block's probes in turn.
template <int Space, int Type, int Op>
static __global__ __launch_bounds__(WARP) void atomics_chain(const AtomicsJob job) {
    if constexpr (Type != TYPE_HALF || HAS_HALF_ATOMICS) {
        using T = Value<Type>;
        __shared__ Bits<T> shared_cells[Space == SPACE_SHARED ? WARP : 1];
        const T one = T(job.one);
        const T rank = T(threadIdx.x % job.sharers);
        uint32_t place = threadIdx.x / job.sharers;
        int sum = 0;
        const int first = blockIdx.x * job.probes;
#pragma unroll 1
        for (int probe = first; probe < first + job.probes; probe++) {
            constexpr int warp_bytes = WARP * sizeof(uint64_t);
            char *own = static_cast<char *>(job.cells) + probe * ATOMIC_PROBE_BYTES +
                        probe * warp_bytes % ATOMIC_PROBE_BYTES;
            T *cells = Space == SPACE_SHARED ? reinterpret_cast<T *>(shared_cells)
                                             : reinterpret_cast<T *>(own);
            volatile Bits<T> *bits = reinterpret_cast<Bits<T> *>(cells);
            bits[threadIdx.x] = same_bits<Bits<T>>(T(job.initial));
            // Waiting for the cell to come back keeps its first touch out of the interval.
            place |= __syncthreads_or(bits[threadIdx.x] & job.zero);
            T step = T(job.zero);

            const long long start = start_clock();
#pragma unroll 1
            for (int done = 0; done < job.steps; done += ATOMIC_UNROLL) {
#pragma unroll
                for (int i = 0; i < ATOMIC_UNROLL; i++, step = step + one)
                    place |=
                        same_bits<Bits<T>>(apply<Op>(cells + place, one, step, rank)) & job.zero;
            }
            // The barrier's argument makes the clock wait for the last request.
            place |= __syncthreads_or(place & job.zero);
            const long long cycles = clock64() - start;
            if (threadIdx.x == 0)
                job.clocks[probe] = cycles;
            const Bits<T> last = bits[place];
            sum += static_cast<int>(same_bits<T>(last));
            __syncthreads();
        }
        job.out[thread_in_grid()] = sum;
    }
}

template <int Space, int Type, int Op> static cudaError_t launch_kind(const AtomicsJob &job) {
    const Shape shape = {job.blocks, job.threads};
    if (job.result == RESULT_CHAINED)
        return launch(atomics_chain<Space, Type, Op>, shape, job);
    return launch(job.result == RESULT_USED ? atomics<Space, Type, Op, RESULT_USED>
                                            : atomics<Space, Type, Op, RESULT_UNUSED>,
                  shape, job);
}

cudaError_t atomics_launch(const AtomicsJob *job) {
    return with_constant<SPACE_SHARED, SPACE_GLOBAL>(job->space, [&](auto space) {
        return with_constant<TYPE_U32, TYPE_U64, TYPE_F32, TYPE_F64, TYPE_HALF>(
            job->type, [&](auto type) {
                return with_constant<ATOMIC_INC, ATOMIC_ADD, ATOMIC_MAX, ATOMIC_EXCH, ATOMIC_CAS>(
                    job->op, [&](auto op) {
                        return launch_kind<CONSTANT(space), CONSTANT(type), CONSTANT(op)>(*job);
                    });
            });
    });
}
