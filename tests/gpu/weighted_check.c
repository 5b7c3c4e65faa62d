// Checks libsmemhist's weighted sums bit for bit. With the argument `small`, it leaves out what is
// too slow under a sanitizer. It goes on after a wrong result.
#include "bench/support/distribution.h"
#include "bench/support/reference_sum.h"
#include "bench/support/spec.h"
#include "harness/base/random.h"
#include "kernels/histogram/weighted/sorting.h"

#include <cuda_runtime_api.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define REQUIRE(condition) ((condition) ? (void)0 : stop(__LINE__, #condition))
#define CUDA(call) REQUIRE((call) == cudaSuccess)

static int failures, cases;
static cudaStream_t stream;

static _Noreturn void stop(int line, const char *condition) {
    fprintf(stderr, "FAILED line %d, in case %d: %s (%s)\n", line, cases, condition,
            cudaGetErrorString(cudaGetLastError()));
    exit(EXIT_FAILURE);
}

typedef enum {
    NORMAL,
    WIDE,       // 2^-100 to 2^100
    DRIFTING,   // the same, in order
    OUTLIERS,   // with zeros too
    CARRYING,   // all ones, at both ends of the narrowest window, so that words wrap
    CANCELLING, // pairs of large weights, and small ones that remain
    TINY,       // denormals and the least normals
    LARGEST,    // sums of doubles overflow
    ANY_BITS,
    NOT_FINITE,
    WEIGHT_KINDS,
} WeightKind;

// How much of the input an exchange should take. The sums alone do not show which kernels made
// them.
typedef enum { TAKES_ANY, TAKES_NONE, TAKES_SOME, TAKES_ALL } Taking;

typedef struct {
    smemhist_type type, weight_type;
    uint32_t bins, channels;
    size_t count;
    Distribution keys;
    WeightKind weights; // of the first channel; each of the others has the next kind if `mixed`
    // Unless this is 0, the weights have so many exponents up to `greatest_exponent`, and no kind.
    int exponents, greatest_exponent;
    double odd_weight; // unless this is 0, item number `odd_item` has it
    size_t odd_item;
    size_t equal_keys; // so many of the first are 0
    Taking taking;
    size_t offset; // of the keys, the weights and the scratch from an aligned address
    size_t max_shared_bytes;
    uint32_t more_batches; // that are added to the first
    bool mixed, interleaved, no_counts, counts_64, keeps_exact, has_edges, in_graph;
} Case;

static double unit_random(Random *random) {
    return (double)(random_next(random) >> 11) * 0x1p-53;
}

static double outlier_factor(uint32_t draw) {
    return draw == 0 ? 1e30 : draw == 1 ? 1e-30 : draw >= 50;
}

// Most are as large as they can be and of one sign, so that their sums fill a window.
static double filling_weight(const Case *test, bool is_small, double signed_one) {
    if (is_small)
        return ldexp(signed_one, test->greatest_exponent - test->exponents + 1);
    const double all_ones = test->weight_type == SMEMHIST_F32 ? 0x1.fffffep0 : 0x1.fffffffffffffp0;
    return ldexp(test->exponents % 2 ? all_ones : -all_ones, test->greatest_exponent);
}

static double draw_weight(WeightKind kind, const Case *test, size_t item, Random *random) {
    const bool single = test->weight_type == SMEMHIST_F32;
    const int least = single ? -149 : -1074;
    const int most = single ? 126 : 1023;
    const double signed_one = (random_below(random, 2) ? 1 : -1) * (1 + unit_random(random));
    const double normal = signed_one * unit_random(random) * unit_random(random);
    const uint32_t rare = random_below(random, 500);
    if (test->odd_weight != 0 && item == test->odd_item)
        return test->odd_weight;
    if (test->exponents)
        return filling_weight(test, rare < 50, signed_one);
    switch (kind) {
    case WIDE:
        return ldexp(signed_one, (int)random_below(random, 201) - 100);
    case DRIFTING:
        return ldexp(normal, (int)(200 * item / test->count) - 100);
    case OUTLIERS:
        return normal * outlier_factor(rare);
    case CARRYING:
        return ldexp(single ? 0x1.fffffep0 : 0x1.fffffffffffffp0, rare < 50 ? 0 : 31) *
               (item < test->count / 3 ? -1 : 1);
    case CANCELLING:
        return rare < 5 ? normal : item % 2 ? 0x1.8p40 : -0x1.8p40;
    case TINY:
        return ldexp(signed_one, least + (int)random_below(random, 60));
    case LARGEST:
        return ldexp(signed_one, most - (int)random_below(random, 40));
    case ANY_BITS:
        return ldexp(signed_one, least + (int)random_below(random, (uint32_t)(most - least)));
    case NOT_FINITE:
        return rare < 4 ? signed_one * INFINITY : rare == 4 ? NAN : normal;
    default:
        return normal;
    }
}

// The input on the host. An ignored key has the bin test->bins.
typedef struct {
    uint32_t *bins;
    char *keys, *weights;
    size_t stride, channel_step, weight_bytes;
} Input;

static void store_key(const Case *test, size_t item, uint32_t bin, char *keys) {
    // Short keys have only the first two of these ways to miss the bins.
    const uint64_t misses[] = {test->bins, UINT64_MAX, UINT64_C(1) << 31,
                               key_bytes(test->type) == 8 ? UINT64_C(1) << 32 : test->bins + 33};
    const uint64_t whole =
        bin < test->bins ? bin : misses[item % (key_bytes(test->type) < 4 ? 2 : 4)];
    const double real = bin < test->bins || item % 2 ? bin + 0.5 : NAN;
    const float single = (float)real;
    const void *key = test->type == SMEMHIST_F32   ? (const void *)&single
                      : test->type == SMEMHIST_F64 ? (const void *)&real
                                                   : (const void *)&whole;
    memcpy(keys + item * key_bytes(test->type), key, key_bytes(test->type));
}

static char *weight_address(const Input *input, char *weights, uint32_t channel, size_t item) {
    return weights + channel * input->channel_step + item * input->stride;
}

static Input make_input(const Case *test) {
    const size_t size = key_bytes(test->weight_type);
    const size_t padded = (test->count + 3) / 4 * 4;
    Input input = {.bins = allocate(padded + 1, sizeof *input.bins),
                   .keys = allocate(padded + 1, key_bytes(test->type)),
                   .weights = allocate(padded * test->channels + 1, size),
                   .stride = test->interleaved ? test->channels * size : size,
                   .channel_step = test->interleaved ? size : padded * size};
    input.weight_bytes = test->count ? (test->channels - 1) * input.channel_step +
                                           (test->count - 1) * input.stride + size
                                     : 0;
    Random random = {(uint64_t)cases};
    const uint32_t reached = test->type == SMEMHIST_I8 && test->bins > 128 ? 128 : test->bins;
    draw_keys(test->keys, reached, (uint64_t)cases, input.bins, test->count);
    for (size_t i = 0; i < test->count; i++) {
        if (random_below(&random, 50) == 0)
            input.bins[i] = test->bins;
        if (i < test->equal_keys)
            input.bins[i] = 0;
        store_key(test, i, input.bins[i], input.keys);
        for (uint32_t channel = 0; channel < test->channels; channel++) {
            const WeightKind kind = (test->weights + channel * test->mixed) % WEIGHT_KINDS;
            const double weight = draw_weight(kind, test, i, &random);
            memcpy(weight_address(&input, input.weights, channel, i),
                   size == sizeof weight ? (const void *)&weight : &(float){(float)weight}, size);
        }
    }
    return input;
}

static size_t batch_start(const Case *test, uint32_t batch) {
    return test->count * batch / (test->more_batches + 1);
}

// Bins get a reference only when a key reaches them. Unless the exact sums are kept, each batch
// starts from the last one's rounded sum.
static void sum_channel(const Case *test, const Input *input, uint32_t channel, double *sums) {
    ReferenceSum **references = allocate(test->bins + 1, sizeof(ReferenceSum *));
    for (uint32_t batch = 0; batch <= test->more_batches; batch++) {
        for (size_t i = batch_start(test, batch); i < batch_start(test, batch + 1); i++) {
            ReferenceSum **reference = &references[input->bins[i]];
            if (!*reference)
                *reference = allocate(1, sizeof **reference);
            union {
                float single;
                double whole;
            } weight = {0};
            memcpy(&weight, weight_address(input, input->weights, channel, i),
                   key_bytes(test->weight_type));
            reference_sum_add(*reference,
                              test->weight_type == SMEMHIST_F32 ? weight.single : weight.whole);
        }
        for (uint32_t bin = 0; bin < test->bins; bin++) {
            if (!references[bin])
                continue;
            sums[bin] = reference_sum_value(references[bin]);
            if (!test->keeps_exact) {
                *references[bin] = (ReferenceSum){0};
                reference_sum_add(references[bin], sums[bin]);
            }
        }
    }
    for (uint32_t bin = 0; bin <= test->bins; bin++)
        free(references[bin]);
    free(references);
}

// Device memory that ends with the bytes asked for, so that memcheck sees a step past them.
static void *buffers[16];
static size_t buffer_count;

static void *on_device(const void *contents, size_t bytes, size_t offset) {
    void **buffer = &buffers[buffer_count++];
    CUDA(cudaMalloc(buffer, offset + bytes + !bytes));
    char *start = (char *)*buffer + offset;
    CUDA(contents ? cudaMemcpyAsync(start, contents, bytes, cudaMemcpyHostToDevice, stream)
                  : cudaMemsetAsync(start, 0xcd, bytes, stream));
    return start;
}

static void free_buffers(void) {
    while (buffer_count)
        CUDA(cudaFree(buffers[--buffer_count]));
}

static void report(const Case *test, const char *what) {
    failures++;
    fprintf(stderr,
            "FAILED case %d, %s: key type %d, weight type %d, %u bins, %u channels, %zu %s keys, "
            "weights %d, offset %zu, shared limit %zu, %u more batches\n",
            cases, what, test->type, test->weight_type, test->bins, test->channels, test->count,
            distribution_names[test->keys], test->weights, test->offset, test->max_shared_bytes,
            test->more_batches);
}

// The expected values have 8 bytes each. Those on the device have `size`.
static void compare(const Case *test, const char *what, const void *device, const void *expected,
                    size_t count, size_t size) {
    char *actual = allocate(count, size);
    CUDA(cudaMemcpyAsync(actual, device, count * size, cudaMemcpyDeviceToHost, stream));
    CUDA(cudaStreamSynchronize(stream));
    size_t wrong = 0;
    for (size_t i = 0; i < count; i++) {
        unsigned long long got = 0;
        unsigned long long wanted = 0;
        memcpy(&got, actual + i * size, size);
        memcpy(&wanted, (const char *)expected + i * sizeof wanted, sizeof wanted);
        if (got != wanted && wrong++ < 3)
            fprintf(stderr, "  %s[%zu] has the bits %016llx, not %016llx\n", what, i, got, wanted);
    }
    if (wrong) {
        fprintf(stderr, "  %zu of %zu differ\n", wrong, count);
        report(test, what);
    }
    free(actual);
}

// A graph is replayed twice, which also shows that the scratch needs no initial value.
// Returns the scratch.
static void *run(const smemhist_request *request, size_t offset, bool in_graph) {
    size_t bytes = 0;
    REQUIRE(smemhist_request_scratch(request, &bytes) == SMEMHIST_OK && bytes <= 600 << 20);
    void *scratch = on_device(NULL, bytes, offset);
    if (in_graph)
        CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    REQUIRE(smemhist_run(request, scratch, bytes, stream) == SMEMHIST_OK);
    if (!in_graph)
        return scratch;
    cudaGraph_t graph = NULL;
    cudaGraphExec_t executable = NULL;
    CUDA(cudaStreamEndCapture(stream, &graph));
    CUDA(cudaGraphInstantiateWithFlags(&executable, graph, 0));
    CUDA(cudaGraphLaunch(executable, stream));
    CUDA(cudaGraphLaunch(executable, stream));
    CUDA(cudaStreamSynchronize(stream));
    CUDA(cudaGraphExecDestroy(executable));
    CUDA(cudaGraphDestroy(graph));
    return scratch;
}

// Other GPUs may have too few SMs for an exchange, or too little shared memory.
static bool surely_exchanges(void) {
    int sms = 0;
    int shared = 0;
    CUDA(cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0));
    CUDA(cudaDeviceGetAttribute(&shared, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0));
    return sms == 132 && shared >= 227 << 10;
}

static void expect_taking(const Case *test, const SortingHeader *header) {
    uint32_t taken = 0;
    CUDA(cudaMemcpyAsync(&taken, &header->exchange.taken, sizeof taken, cudaMemcpyDeviceToHost,
                         stream));
    CUDA(cudaStreamSynchronize(stream));
    const Taking if_any = taken < test->count ? TAKES_SOME : TAKES_ALL;
    if ((taken ? if_any : TAKES_NONE) != test->taking)
        report(test, "the exchange's share");
}

static size_t count_bytes(const smemhist_request *request) {
    return request->flags & SMEMHIST_COUNTS_64 ? sizeof(uint64_t) : sizeof(uint32_t);
}

// It has all but the keys and the weights.
static smemhist_request make_request(const Case *test) {
    smemhist_request request = {
        .size = sizeof request,
        .flags = test->counts_64 || test->more_batches ? SMEMHIST_COUNTS_64 : 0,
        .type = test->type,
        .bins = test->bins,
        .ignored = on_device(NULL, sizeof(uint64_t), 0),
        .channels = test->channels,
        .weight_type = test->weight_type,
        .sums = on_device(NULL, sizeof(double) * test->channels * test->bins, 0),
        .max_shared_bytes = test->max_shared_bytes};
    if (!test->no_counts)
        request.counts = on_device(NULL, test->bins * count_bytes(&request), 0);
    if (test->has_edges) {
        double *edges = allocate(test->bins + 1, sizeof *edges);
        for (uint32_t i = 0; i <= test->bins; i++)
            edges[i] = i;
        request.edges = on_device(edges, (test->bins + 1) * sizeof *edges, 0);
        CUDA(cudaStreamSynchronize(stream));
        free(edges);
    } else if (key_is_float(test->type)) {
        request.flags |= SMEMHIST_RANGE;
        request.upper = test->bins;
    }
    if (test->keeps_exact) {
        size_t bytes = 0;
        REQUIRE(smemhist_exact_sums_bytes(&request, &bytes) == SMEMHIST_OK);
        request.exact_sums = on_device(NULL, bytes, sizeof(uint64_t));
    }
    return request;
}

static void expect(Case test) {
    cases++;
    const Input input = make_input(&test);
    const size_t key_size = key_bytes(test.type);
    const size_t cells = (size_t)test.channels * test.bins;
    char *keys = on_device(input.keys, test.count * key_size, test.offset);
    char *weights = on_device(input.weights, input.weight_bytes, test.offset);
    smemhist_request request = make_request(&test);
    request.weight_stride = test.interleaved ? input.stride : 0;
    for (uint32_t batch = 0; batch <= test.more_batches; batch++) {
        const size_t first = batch_start(&test, batch);
        request.keys = keys + first * key_size;
        request.count = batch_start(&test, batch + 1) - first;
        for (uint32_t channel = 0; channel < test.channels; channel++)
            request.weights[channel] = weight_address(&input, weights, channel, first);
        const void *scratch = run(&request, test.offset, test.in_graph);
        if (test.taking != TAKES_ANY && surely_exchanges())
            expect_taking(&test, scratch);
        request.flags |= test.more_batches ? SMEMHIST_ADD : 0;
    }

    double *sums = allocate(cells, sizeof *sums);
    uint64_t *counts = allocate(test.bins + 1, sizeof *counts);
    for (uint32_t channel = 0; channel < test.channels; channel++)
        sum_channel(&test, &input, channel, sums + (size_t)channel * test.bins);
    for (size_t i = 0; i < test.count; i++)
        counts[input.bins[i]]++;
    compare(&test, "sums", request.sums, sums, cells, sizeof *sums);
    compare(&test, "ignored", request.ignored, &counts[test.bins], 1, sizeof *counts);
    if (request.counts)
        compare(&test, "counts", request.counts, counts, test.bins, count_bytes(&request));
    free_buffers();
    free(sums);
    free(counts);
    free(input.bins);
    free(input.keys);
    free(input.weights);
}

static Case basic_case(smemhist_type weight_type, uint32_t bins, uint32_t channels, size_t count) {
    return (Case){.type = SMEMHIST_U32,
                  .weight_type = weight_type,
                  .bins = bins,
                  .channels = channels,
                  .count = count};
}

// Bins with many copies, few, one, several slices, and none in shared memory.
static void check_weights_and_keys(smemhist_type type, size_t count, bool small) {
    const uint32_t bins[] = {5, 1000, 16384, 70001, 400000};
    const Distribution keys[] = {DATA_UNIFORM, DATA_TWOKEYS, DATA_SORTED,  DATA_HOT,
                                 DATA_ZIPF,    DATA_ONEBANK, DATA_CONSTANT};
    for (size_t i = 0; i < COUNT_OF(bins) * WEIGHT_KINDS; i += small ? 11 : 1) {
        Case test = basic_case(type, bins[i % COUNT_OF(bins)], 1, count + i);
        test.weights = (WeightKind)(i / COUNT_OF(bins));
        test.keys = keys[i % COUNT_OF(keys)];
        test.type = i % 4 == 1 ? SMEMHIST_I64 : SMEMHIST_U32;
        test.no_counts = i % 3 == 0;
        expect(test);
    }
}

// The slices share out the commonest keys, so each item must be taken by exactly one of them.
static void check_slices(smemhist_type type, bool small) {
    const WeightKind weights[] = {WIDE, CARRYING, OUTLIERS, NOT_FINITE, ANY_BITS};
    for (uint32_t i = 0; i < 2 * (DATA_SHUFFLED_ZIPF + 1); i += small ? 4 : 1) {
        Case test = basic_case(type, i % 2 ? 60001 : 33000, 2, (small ? 20000 : 1500000) + i);
        test.keys = (Distribution)(i % (DATA_SHUFFLED_ZIPF + 1));
        test.weights = weights[i % COUNT_OF(weights)];
        test.mixed = true;
        test.offset = i % 7 == 6 ? 4 : 0;
        expect(test);
    }
}

static void check_layouts(smemhist_type type, size_t count, bool small) {
    const smemhist_type key_types[] = {SMEMHIST_U32, SMEMHIST_I64, SMEMHIST_F32, SMEMHIST_I8,
                                       SMEMHIST_U16, SMEMHIST_F64, SMEMHIST_I32};
    const size_t offsets[] = {0, 8, 3, 0, 4};
    for (uint32_t i = 0; i < 28; i += small ? 9 : 1) {
        Case test = basic_case(type, i % 3 ? 200 : 9000, 1 + i % SMEMHIST_MAX_CHANNELS, count + i);
        test.type = key_types[i % COUNT_OF(key_types)];
        test.bins = test.type == SMEMHIST_I8 ? 200 : test.bins;
        test.keys = (Distribution)(i % (DATA_SHUFFLED_ZIPF + 1));
        test.weights = (WeightKind)(i % WEIGHT_KINDS);
        test.mixed = true;
        test.offset = offsets[i % COUNT_OF(offsets)];
        test.interleaved = i % 4 == 1;
        test.counts_64 = i % 2;
        test.has_edges = i >= 14 && test.type != SMEMHIST_I8;
        test.max_shared_bytes = i % 5 == 3 ? SMEMHIST_MIN_SHARED_BYTES : 0;
        test.in_graph = i % 6 == 0;
        expect(test);
    }
}

static void check_lengths_and_batches(smemhist_type type, bool small) {
    const size_t counts[] = {0, 257, 1, 31, 256, 8191, 8193};
    for (size_t i = 0; i < (small ? 2 : COUNT_OF(counts)); i++)
        expect(basic_case(type, 33, 2, counts[i]));
    for (uint32_t i = 0; i < (small ? 2 : 6); i++) {
        Case test = basic_case(type, i < 4 ? 100 : 300000, i < 4 ? 5 : 1, small ? 1000 : 10000);
        test.weights = i & 2 ? CANCELLING : NORMAL;
        test.mixed = true;
        test.keeps_exact = i & 1;
        test.more_batches = 2;
        expect(test);
    }
}

// Enough bins and items that the items are sorted first.
enum { SORTED_COUNT = 1 << 15 };

static void check_partition(smemhist_type type, bool small) {
    const smemhist_type key_types[] = {SMEMHIST_U32, SMEMHIST_I64, SMEMHIST_F32};
    const uint32_t bins[] = {1 << 20, 120001, 40000, 400000};
    for (uint32_t i = 0; i < 2 * WEIGHT_KINDS; i += small ? 7 : 1) {
        const size_t count = (size_t)SORTED_COUNT * (small ? 1 : 4) + (size_t)1001 * i;
        Case test = basic_case(type, bins[i % COUNT_OF(bins)], i % 4 == 1 ? 3 : 1, count);
        test.type = key_types[i % COUNT_OF(key_types)];
        test.keys = (Distribution)(i % (DATA_SHUFFLED_ZIPF + 1));
        test.weights = (WeightKind)(i % WEIGHT_KINDS);
        test.mixed = true;
        test.no_counts = i % 5 < 3;
        test.offset = i % 7 == 6 ? 3 : 0;
        test.interleaved = i % 8 == 5;
        test.has_edges = i % 6 == 5;
        test.max_shared_bytes = test.bins == 40000 ? 64 << 10 : 0;
        test.in_graph = i % 6 == 0;
        expect(test);
    }
}

// Buckets round their own sums if a window holds them whole. These lie on both sides of that limit,
// and their sums reach the denormals and infinity.
static void check_rounded_buckets(smemhist_type type, bool small) {
    const Distribution keys[] = {DATA_CONSTANT, DATA_UNIFORM, DATA_HOT, DATA_SORTED, DATA_TWOKEYS};
    const int most = type == SMEMHIST_F32 ? 127 : 1023;
    for (int i = 0; i < 24; i += small ? 11 : 1) {
        Case test = basic_case(type, i % 2 ? 1 << 20 : 400001, i % 8 == 2 ? 2 : 1,
                               (size_t)SORTED_COUNT * (i % 5 == 1 && !small ? 32 : 1) + (size_t)i);
        test.keys = keys[(size_t)i % COUNT_OF(keys)];
        test.exponents = 1 + 4 * i + i % 3;
        const int greatest[] = {0, test.exponents - most, most - 10};
        test.greatest_exponent = greatest[i % 3];
        test.no_counts = i % 4;
        expect(test);
    }
}

// An exchange works from the input's end, and takes weights from 2^-35 to below 2^4 if the last
// ones reach 1. It stops at the first round that does not suit it.
static void check_exchange(bool small) {
    enum { SHORT = 1 << 22, LONG = 7500001 };
    const Case changes[] = {
        {.count = SHORT + 77, .taking = TAKES_ALL},
        {.count = LONG, .taking = TAKES_ALL, .bins = 1 << 20, .in_graph = true},
        {.count = SHORT, .taking = TAKES_ALL, .exponents = 31, .greatest_exponent = 127},
        {.count = SHORT, .taking = TAKES_ALL, .exponents = 10, .greatest_exponent = -88},
        {.count = SHORT, .taking = TAKES_NONE, .exponents = 10, .greatest_exponent = -100},
        {.count = SHORT, .taking = TAKES_ALL, .odd_weight = 0x1.fffffep3, .odd_item = 5},
        {.count = SHORT, .taking = TAKES_ALL, .odd_weight = -0x1.000002p-35, .odd_item = 5},
        {.count = SHORT, .taking = TAKES_NONE, .odd_weight = 0x1.fffffep-36, .odd_item = 5},
        {.count = LONG, .taking = TAKES_SOME, .odd_weight = 16, .odd_item = 5, .bins = 1 << 20},
        {.count = LONG, .taking = TAKES_SOME, .odd_weight = NAN, .odd_item = 2200000},
        {.count = LONG, .taking = TAKES_SOME, .equal_keys = 1500000, .in_graph = true},
        {.count = SHORT, .taking = TAKES_NONE, .equal_keys = 2500000},
        {.count = SHORT, .taking = TAKES_NONE, .keys = DATA_ZIPF},
    };
    for (uint32_t i = 0; i < (small ? 1 : COUNT_OF(changes)); i++) {
        Case test = changes[i];
        test.type = i % 2 ? SMEMHIST_U32 : SMEMHIST_I64;
        test.weight_type = SMEMHIST_F32;
        test.channels = 1;
        test.bins = test.bins ? test.bins : 130001;
        test.no_counts = i % 4 != 3;
        expect(test);
    }
}

static void check_long_partitions(smemhist_type type) {
    // The first batch is too short to be sorted, and the later ones reach further limbs.
    for (uint32_t i = 0; i < 2; i++) {
        Case test = basic_case(type, 150000, 1, 3 * SORTED_COUNT - 1);
        test.weights = DRIFTING;
        test.keeps_exact = i;
        test.more_batches = 2;
        expect(test);
    }
    // Beside the totals of doubles, the scratch has room for only part of these items.
    for (uint32_t i = 0; i < 3; i++) {
        Case test = basic_case(type, 1 << 20, 1, 5000011);
        test.keys = (Distribution[]){DATA_ONEBANK, DATA_HOT, DATA_TWOKEYS}[i];
        test.weights = (WeightKind[]){DRIFTING, CARRYING, LARGEST}[i];
        test.no_counts = true;
        expect(test);
    }
}

// Their totals do not fit in the scratch at once.
static void check_most_bins(size_t count) {
    expect(basic_case(SMEMHIST_F32, SMEMHIST_MAX_BINS, 1, count));
    Case test = basic_case(SMEMHIST_F64, 1200007, 2, count);
    test.weights = ANY_BITS;
    test.mixed = test.no_counts = true;
    expect(test);
}

// Every byte is 63, so all keys are in one bin and every weight is the same. Each call takes two
// launches or more, and the five make more than 2^32 additions.
static void check_long_input(smemhist_type type, uint32_t bins, uint32_t bin) {
    cases++;
    Case test = basic_case(SMEMHIST_F32, bins, 1, ((size_t)1 << 30) + 77);
    test.type = type;
    test.keeps_exact = true;
    test.more_batches = 4;
    void *input = on_device(NULL, test.count * sizeof(float), 0);
    CUDA(cudaMemsetAsync(input, 63, test.count * sizeof(float), stream));
    smemhist_request request = make_request(&test);
    request.keys = request.weights[0] = input;
    request.count = test.count;
    ReferenceSum reference = {0};
    uint64_t *counts = allocate(bins, sizeof *counts);
    const double weight = 0x1.7e7e7ep-1;
    for (uint32_t batch = 0; batch <= test.more_batches; batch++) {
        run(&request, 0, false);
        request.flags |= SMEMHIST_ADD;
        reference_sum_add(&reference, weight * 0x1p30);
        reference_sum_add(&reference, weight * 77);
        counts[bin] += test.count;
    }
    double *sums = allocate(bins, sizeof *sums);
    sums[bin] = reference_sum_value(&reference);
    compare(&test, "sums", request.sums, sums, test.bins, sizeof *sums);
    compare(&test, "counts", request.counts, counts, test.bins, sizeof *counts);
    free_buffers();
    free(sums);
    free(counts);
}

int main(int argc, char **argv) {
    const bool small = argc > 1 && strcmp(argv[1], "small") == 0;
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    const smemhist_type types[] = {SMEMHIST_F32, SMEMHIST_F64};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        check_lengths_and_batches(types[i], small);
        check_weights_and_keys(types[i], small ? 3000 : 30000, small);
        check_layouts(types[i], small ? 1000 : 10000, small);
        check_slices(types[i], small);
        check_partition(types[i], small);
        check_rounded_buckets(types[i], small);
        // Only a long input gives each warp many batches, and each word many carries.
        for (uint32_t j = 0; j < (small ? 0 : 4); j++) {
            Case test = basic_case(types[i], j % 2 ? 16384 : 1024, 6, 1000003);
            test.keys = (Distribution[]){DATA_CONSTANT, DATA_SORTED, DATA_ZIPF, DATA_TWOKEYS}[j];
            test.mixed = true;
            expect(test);
        }
    }
    check_exchange(small);
    if (!small) {
        check_long_partitions(SMEMHIST_F32);
        check_long_partitions(SMEMHIST_F64);
        check_most_bins(20000);
        check_most_bins(SORTED_COUNT);
        check_long_input(SMEMHIST_U8, 64, 63);
        check_long_input(SMEMHIST_F32, 200000, 0);
    }
    CUDA(cudaStreamDestroy(stream));
    printf("%d cases, %d failures\n", cases, failures);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
