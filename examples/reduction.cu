// The sum of an array: a tree in dynamic shared memory, and one atomic add per block.
//   smembench run --kernel examples/reduction.cu T=float
//
// smembench: param T = float,int
// smembench: param BLOCK = 128..1024*2
// smembench: param ITEMS = 4,16
// smembench: param N = 4Mi
// smembench: input T in[N] = random
// smembench: output T total[1] = 0
// smembench: launch sum<T, ITEMS><<<(N-1)/(BLOCK*ITEMS)+1, BLOCK, BLOCK*sizeof(T)>>>(in, total, N)
// smembench: reference plain<T><<<1, 1024>>>(in, total, N)
// smembench: tolerance 1e-4
// smembench: work N*sizeof(T) bytes

template <typename T, int ITEMS> __global__ void sum(const T *in, T *total, int n) {
    extern __shared__ unsigned char memory[];
    T *partial = reinterpret_cast<T *>(memory);
    T own = 0;
    for (int item = 0; item < ITEMS; item++) {
        const int i = (blockIdx.x * ITEMS + item) * blockDim.x + threadIdx.x;
        own += i < n ? in[i] : 0;
    }
    partial[threadIdx.x] = own;
    for (int active = blockDim.x / 2; active > 0; active /= 2) {
        __syncthreads();
        if (threadIdx.x < active)
            partial[threadIdx.x] += partial[threadIdx.x + active];
    }
    if (threadIdx.x == 0)
        atomicAdd(total, partial[0]);
}

template <typename T> __global__ void plain(const T *in, T *total, int n) {
    double own = 0;
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        own += in[i];
    atomicAdd(total, static_cast<T>(own));
}
