// What the throughput and the latency kernels of access.h share.
#pragma once

#include "kernels/access.h"
#include "kernels/shared_ops.cuh"

extern __shared__ __align__(128) uint32_t image[];

template <int Kind>
constexpr bool is_ldmatrix = Kind == ACCESS_LDMATRIX || Kind == ACCESS_LDMATRIX_TRANS;
template <int Kind>
constexpr bool is_stmatrix = Kind == ACCESS_STMATRIX || Kind == ACCESS_STMATRIX_TRANS;
template <int Kind> constexpr bool is_matrix = is_ldmatrix<Kind> || is_stmatrix<Kind>;
template <int Kind>
constexpr bool is_transposed = Kind == ACCESS_LDMATRIX_TRANS || Kind == ACCESS_STMATRIX_TRANS;
template <int Kind> constexpr bool is_exchange = Kind == ACCESS_EXCH || Kind == ACCESS_CAS;
template <int Kind> constexpr bool is_copy = Kind == ACCESS_COPY_CA || Kind == ACCESS_COPY_CG;

// Calls `use` with the job's kind and size as Constants.
template <typename Use> cudaError_t with_access(const AccessJob &job, Use use) {
    return with_constant<ACCESS_LOAD, ACCESS_STORE, ACCESS_ADD, ACCESS_INC, ACCESS_LDMATRIX,
                         ACCESS_STMATRIX, ACCESS_LDMATRIX_TRANS, ACCESS_STMATRIX_TRANS, ACCESS_EXCH,
                         ACCESS_CAS, ACCESS_COPY_CA, ACCESS_COPY_CG>(job.kind, [&](auto kind) {
        const auto sized = [&](auto size) { return use(kind, size); };
        if constexpr (is_matrix<CONSTANT(kind)>)
            return with_constant<1, 2, 4>(job.size, sized);
        else if constexpr (CONSTANT(kind) == ACCESS_ADD || CONSTANT(kind) == ACCESS_INC)
            return with_constant<4>(job.size, sized);
        else if constexpr (is_exchange<CONSTANT(kind)>)
            return with_constant<4, 8>(job.size, sized);
        else if constexpr (CONSTANT(kind) == ACCESS_COPY_CA)
            return with_constant<4, 8, 16>(job.size, sized);
        else if constexpr (CONSTANT(kind) == ACCESS_COPY_CG)
            return with_constant<16>(job.size, sized);
        else
            return with_constant<1, 2, 4, 8, 16>(job.size, sized);
    });
}
