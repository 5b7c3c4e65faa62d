#include "kernels/atomics.h"
#include "kernels/float_atomics.cuh"

#include <cstring>
#include <tuple>

template <int Type>
using Value =
    std::tuple_element_t<Type, std::tuple<unsigned, unsigned long long, float, double, __half>>;

template <typename T>
using Bits = std::conditional_t<sizeof(T) == 8, unsigned long long,
                                std::conditional_t<sizeof(T) == 4, unsigned, unsigned short>>;

template <typename To, typename From> static __device__ To same_bits(From from) {
    To to;
    memcpy(static_cast<void *>(&to), &from, sizeof to);
    return to;
}

template <typename T> static __device__ T swap_if(T *cell, T expected, T value) {
    return same_bits<T>(atomicCAS(reinterpret_cast<Bits<T> *>(cell), same_bits<Bits<T>>(expected),
                                  same_bits<Bits<T>>(value)));
}

// What people write where CUDA has no function: read, compute, swap, and try again.
template <typename T, typename Next> static __device__ T retry(T *cell, Next next) {
    T seen = same_bits<T>(static_cast<Bits<T>>(*reinterpret_cast<volatile Bits<T> *>(cell)));
    T assumed;
    do {
        assumed = seen;
        seen = swap_if(cell, assumed, next(assumed));
    } while (same_bits<Bits<T>>(seen) != same_bits<Bits<T>>(assumed));
    return seen;
}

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
        uint32_t place = threadIdx.x / job.sharers;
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
                if constexpr (Result == RESULT_CHAINED)
                    place |= old & job.zero;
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

cudaError_t atomics_launch(const AtomicsJob *job) {
    return with_constant<SPACE_SHARED, SPACE_GLOBAL>(job->space, [&](auto space) {
        return with_constant<TYPE_U32, TYPE_U64, TYPE_F32, TYPE_F64, TYPE_HALF>(
            job->type, [&](auto type) {
                return with_constant<ATOMIC_INC, ATOMIC_ADD, ATOMIC_MAX, ATOMIC_EXCH, ATOMIC_CAS>(
                    job->op, [&](auto op) {
                        return with_constant<RESULT_UNUSED, RESULT_USED, RESULT_CHAINED>(
                            job->result, [&](auto result) {
                                return launch(atomics<CONSTANT(space), CONSTANT(type), CONSTANT(op),
                                                      CONSTANT(result)>,
                                              {job->blocks, job->threads}, *job);
                            });
                    });
            });
    });
}
