#include "tests/unit/unit.h"

#include "bench/histogram/run_plan.h"
#include "harness/sweep/sweep.h"
#include "kernels/histogram/binning.h"
#include "kernels/histogram/plan.h"
#include "tests/unit/cuda/small_card.h"

static HistogramJob plan_auto(smemhist_type type, uint32_t bins, size_t count,
                              const DeviceLimits *device) {
    HistogramJob job = {.count = count};
    Strategy kernel = STRATEGY_AUTO;
    const smemhist_request request = {.flags = implied_range(type, 0, 0),
                                      .type = type,
                                      .bins = bins,
                                      .upper = key_is_float(type)};
    assert_int_equal(histogram_binning(&request, &job.binning), SMEMHIST_OK);
    assert_works(shape_strategy(STRATEGY_AUTO, 0, device, &job, &kernel, &error));
    return job;
}

TEST(auto_always_has_a_strategy_that_fits) {
    for (const Capacity *capacity = capacities; capacity->arch; capacity++)
        for (smemhist_type type = 0; key_type_names[type]; type++)
            for (uint32_t bins = SMEMHIST_MAX_BINS; bins; bins -= bins / 5 + 1)
                for (size_t count = 1; count < UINT64_C(1) << 36; count *= 16) {
                    const DeviceLimits device = small_card(capacity);
                    const HistogramShape shape = plan_auto(type, bins, count, &device).shape;
                    assert_true(shape.shared_bytes <= device.shared_opt_in &&
                                shape.shared_bytes % 16 == 0);
                    assert_true(shape.blocks >= shape.slices && shape.blocks % shape.slices == 0);
                    assert_true(shape.scratch_bytes <= 600 * MIB);
                }
}

TEST(a_million_bins_take_at_most_four_passes_on_every_gpu) {
    for (const Capacity *capacity = capacities; capacity->arch; capacity++)
        for (size_t count = 1; count <= GIB; count *= 2) {
            const DeviceLimits device = small_card(capacity);
            const HistogramJob job = plan_auto(SMEMHIST_U32, 1 << 20, count, &device);
            assert_true(histogram_passes(&job) <= 4);
        }
}

static const HistogramDevice h100 = {.sms = 132,
                                     .threads_per_sm = 2048,
                                     .shared_per_sm = 228 << 10,
                                     .shared_per_block = 227 << 10,
                                     .shared_reserved = 1024,
                                     .shared_cap = 227 << 10};

// Each is the kernel whose worst distribution was measured nearest to the best strategy's.
TEST(a_short_input_gets_the_kernel_that_suits_an_h100) {
    static const struct {
        size_t mib;
        uint32_t bins;
        HistogramKernel kernel;
    } cases[] = {
        {.mib = 1, .bins = 256, .kernel = KERNEL_SCRAMBLED},
        {.mib = 1, .bins = 4096, .kernel = KERNEL_SCRAMBLED},
        {.mib = 1, .bins = 49152, .kernel = KERNEL_SLICED},
        {.mib = 1, .bins = 65536, .kernel = KERNEL_SLICED},
        {.mib = 1, .bins = 262144, .kernel = KERNEL_CACHED},
        {.mib = 1, .bins = 1 << 20, .kernel = KERNEL_CACHED},
        {.mib = 16, .bins = 49152, .kernel = KERNEL_SLICED},
        {.mib = 16, .bins = 262144, .kernel = KERNEL_PARTITION},
        {.mib = 1, .bins = 1 << 25, .kernel = KERNEL_CACHED},
        {.mib = 4, .bins = 1 << 25, .kernel = KERNEL_PARTITION},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const HistogramJob job = {.binning = {.type = SMEMHIST_U32, .bins = cases[i].bins},
                                  .count = cases[i].mib * MIB / sizeof(uint32_t)};
        assert_int_equal(histogram_choose(&job, &h100), cases[i].kernel);
    }
}

static HistogramJob shape_on_h100(HistogramKernel kernel, uint32_t bins, size_t count) {
    HistogramJob job = {.binning = {.type = SMEMHIST_U32, .bins = bins}, .count = count};
    assert_true(histogram_shape(kernel, &job, &h100));
    return job;
}

TEST(counters_are_narrowed_only_to_save_a_slice) {
    const HistogramJob same = shape_on_h100(KERNEL_SAMPLED, 262144, 1 << 28);
    const HistogramJob fewer = shape_on_h100(KERNEL_SAMPLED, 400000, 1 << 28);
    assert_int_equal(histogram_choices(&same).otherwise, KERNEL_PACKED10);
    assert_int_equal(histogram_choices(&fewer).otherwise, KERNEL_PACKED8);
    assert_int_equal(shape_on_h100(KERNEL_PACKED10, 262144, 1 << 28).shape.slices, 2);
}

// A second launch would overwrite the first one's counts.
TEST(buckets_are_stored_only_by_a_single_launch) {
    assert_true(shape_on_h100(KERNEL_PARTITION, 1 << 25, 1 << 22).shape.most_stored > 0);
    for (uint32_t bins = SMEMHIST_MAX_BINS; bins; bins -= bins / 5 + 1)
        for (size_t count = 1; count < UINT64_C(1) << 33; count *= 2) {
            const HistogramShape shape = shape_on_h100(KERNEL_PARTITION, bins, count).shape;
            assert_true(!shape.most_stored || count <= shape.keys_per_launch);
        }
}

// Blocks that wait for each other would hang if one of them had no SM.
TEST(only_a_short_input_whose_blocks_all_fit_takes_one_launch) {
    for (uint32_t bins = 1; bins <= 1 << 20; bins *= 4) {
        HistogramJob job = {.count = 1 << 16};
        const smemhist_request request = {.type = SMEMHIST_U32, .bins = bins};
        assert_int_equal(histogram_binning(&request, &job.binning), SMEMHIST_OK);
        assert_true(histogram_shape(histogram_choose(&job, &h100), &job, &h100));
        assert_true(job.shape.one_launch);
    }
    for (const Capacity *capacity = capacities; capacity->arch; capacity++)
        for (uint32_t bins = SMEMHIST_MAX_BINS; bins; bins /= 3)
            for (size_t count = 1; count <= GIB; count *= 2) {
                const DeviceLimits device = small_card(capacity);
                const HistogramShape shape = plan_auto(SMEMHIST_U32, bins, count, &device).shape;
                assert_true(!shape.one_launch || (shape.blocks <= device.sms && count <= 4 * MIB));
            }
    assert_true(shape_on_h100(KERNEL_SCRAMBLED, 256, 4 * MIB).shape.one_launch);
    assert_false(shape_on_h100(KERNEL_SCRAMBLED, 256, 4 * MIB + 1).shape.one_launch);
}

static cudaError_t refuse_to_cooperate(const HistogramJob *job) {
    return job->shape.one_launch ? cudaErrorCooperativeLaunchTooLarge : cudaSuccess;
}

TEST(one_launch_that_is_refused_becomes_two) {
    const HistogramJob job = shape_on_h100(KERNEL_SCRAMBLED, 256, 1 << 16);
    assert_true(job.shape.one_launch);
    assert_int_equal(histogram_launch_all(refuse_to_cooperate, &job), cudaSuccess);
}

TEST(every_block_finds_its_reader_without_dividing) {
    for (uint32_t bins = 1; bins < 7000000; bins += 29000) {
        const HistogramShape shape = shape_on_h100(KERNEL_SLICED, bins, 1 << 28).shape;
        for (int block = 0; block <= 2048; block++)
            assert_int_equal((uint32_t)block * shape.per_slice >> 20, block / shape.slices);
    }
}

static smemhist_status count_with(smemhist_spec spec, size_t count) {
    uint32_t word = 0;
    return smemhist_count(&spec, &word, count, &word, NULL, NULL, 0, NULL);
}

TEST(the_library_names_each_bad_argument) {
    const smemhist_spec good = {.type = SMEMHIST_U32, .bins = 4};
    uint32_t words[4] __attribute__((aligned(8))) = {0};
    size_t bytes = 0;
    assert_int_equal(count_with((smemhist_spec){.type = (smemhist_type)12, .bins = 4}, 1),
                     SMEMHIST_BAD_TYPE);
    assert_int_equal(count_with((smemhist_spec){.bins = 0}, 1), SMEMHIST_BAD_BINS);
    assert_int_equal(count_with((smemhist_spec){.bins = SMEMHIST_MAX_BINS + 1}, 1),
                     SMEMHIST_BAD_BINS);
    assert_int_equal(count_with((smemhist_spec){.type = SMEMHIST_F32, .bins = 4}, 1),
                     SMEMHIST_BAD_RANGE);
    assert_int_equal(count_with((smemhist_spec){.type = SMEMHIST_F32, .bins = 4, .upper = NAN}, 1),
                     SMEMHIST_BAD_RANGE);
    assert_int_equal(count_with((smemhist_spec){.bins = 4, .max_shared_bytes = 1024}, 1),
                     SMEMHIST_BAD_SHARED_LIMIT);
    assert_int_equal(count_with((smemhist_spec){.bins = 4, .lower = 1}, 1), SMEMHIST_BAD_RANGE);
    assert_int_equal(count_with(good, (size_t)-1), SMEMHIST_BAD_COUNT);
    assert_int_equal(smemhist_scratch_bytes(NULL, 1, &bytes), SMEMHIST_BAD_POINTER);
    assert_int_equal(smemhist_scratch_bytes(&good, 1, NULL), SMEMHIST_BAD_POINTER);
    assert_int_equal(smemhist_count(&good, NULL, 1, words, NULL, NULL, 0, NULL),
                     SMEMHIST_BAD_POINTER);
    assert_int_equal(smemhist_count(&good, words, 1, NULL, NULL, NULL, 0, NULL),
                     SMEMHIST_BAD_POINTER);
    assert_int_equal(smemhist_count(&good, words, 1, words, NULL, NULL, 8, NULL),
                     SMEMHIST_BAD_POINTER);
    assert_int_equal(smemhist_count(&good, words, 1, words, (void *)(words + 1), NULL, 0, NULL),
                     SMEMHIST_BAD_POINTER);
    for (int status = SMEMHIST_OK; status <= SMEMHIST_BAD_WEIGHTS; status++)
        assert_non_null(smemhist_status_string((smemhist_status)status));
    assert_string_equal(smemhist_status_string((smemhist_status)99), "unknown status");
}

TEST(a_gpu_with_nothing_to_opt_in_to_plans_with_48_kib) {
    DeviceLimits device = small_card(capacities);
    device.shared_opt_in = 0;
    const HistogramShape shape = plan_auto(SMEMHIST_U32, 20000, 1 << 24, &device).shape;
    assert_int_equal(shape.slices, 2);
    assert_int_equal(shape.device.shared_per_block, 48 << 10);
}

TEST(keys_that_need_a_binner_go_only_to_a_kernel_that_has_one) {
    const DeviceLimits device = small_card(capacities);
    HistogramJob job = {.count = 1 << 24};
    Strategy kernel = STRATEGY_AUTO;
    smemhist_request request = {
        .flags = SMEMHIST_RANGE, .type = SMEMHIST_I8, .bins = 300, .lower = -9, .upper = 9};
    assert_int_equal(histogram_binning(&request, &job.binning), SMEMHIST_OK);
    assert_int_equal(job.binning.bins, 300);
    assert_works(shape_strategy(STRATEGY_AUTO, 0, &device, &job, &kernel, &error));
    assert_int_equal(kernel, STRATEGY_LANE);
    assert_false(histogram_shape(KERNEL_SLICED, &job, &h100));
    request.type = SMEMHIST_I32;
    assert_int_equal(histogram_binning(&request, &job.binning), SMEMHIST_OK);
    assert_works(shape_strategy(STRATEGY_AUTO, 0, &device, &job, &kernel, &error));
    assert_int_equal(kernel, STRATEGY_SLICED);
    assert_refused(shape_strategy(STRATEGY_CUB, 0, &device, &job, &kernel, &error), "only auto");
    assert_false(histogram_shape(KERNEL_LANE, &job, &h100));
}

static smemhist_status size_up(smemhist_request request) {
    size_t bytes = 0;
    request.size = request.size ? request.size : sizeof request;
    request.bins = 4;
    return smemhist_request_scratch(&request, &bytes);
}

TEST(no_part_of_a_request_is_dropped) {
    double edges[5] = {0};
    const struct {
        smemhist_request request;
        smemhist_status status;
    } cases[] = {
        {{.flags = 16}, SMEMHIST_BAD_FLAGS},
        {{.flags = SMEMHIST_ADD}, SMEMHIST_BAD_FLAGS},
        {{.flags = SMEMHIST_CLOSED}, SMEMHIST_BAD_RANGE},
        {{.upper = 8}, SMEMHIST_BAD_RANGE},
        {{.type = SMEMHIST_BF16}, SMEMHIST_BAD_RANGE},
        {{.flags = SMEMHIST_RANGE, .upper = INFINITY}, SMEMHIST_BAD_RANGE},
        {{.flags = SMEMHIST_RANGE, .upper = 1, .edges = edges}, SMEMHIST_BAD_RANGE},
        {{.sums = edges}, SMEMHIST_BAD_WEIGHTS},
        {{.flags = SMEMHIST_ADD | SMEMHIST_COUNTS_64 | SMEMHIST_CLOSED, .edges = edges},
         SMEMHIST_OK},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(size_up(cases[i].request), cases[i].status);
}

TEST(a_request_may_be_shorter_or_longer_than_the_librarys) {
    struct {
        smemhist_request known;
        uint64_t more;
    } longer = {.known = {.size = sizeof longer, .bins = 4}};
    size_t bytes = 0;
    assert_int_equal(smemhist_request_scratch(&longer.known, &bytes), SMEMHIST_OK);
    longer.more = 1;
    assert_int_equal(smemhist_request_scratch(&longer.known, &bytes), SMEMHIST_BAD_SIZE);
    longer.known.size = 0;
    assert_int_equal(smemhist_request_scratch(&longer.known, &bytes), SMEMHIST_BAD_SIZE);
    const size_t shorter = offsetof(smemhist_request, max_shared_bytes);
    assert_int_equal(size_up((smemhist_request){.size = shorter, .max_shared_bytes = 1}),
                     SMEMHIST_OK);
}

enum { WATCHED_BINS = 20000 };
static size_t spread;

// Deals the keys out among the last `spread` bins, whose counters wrap as the GPU's do.
static cudaError_t count_on_host(const HistogramJob *job) {
    if (!job->accumulate)
        memset(job->counts, 0, WATCHED_BINS * sizeof *job->counts);
    for (size_t i = 0; i < spread; i++)
        job->counts[WATCHED_BINS - 1 - i] += (uint32_t)((job->count + i) / spread);
    return cudaSuccess;
}

static bool wraps(size_t count, size_t bins_used) {
    static uint32_t counts[WATCHED_BINS];
    const HistogramJob job = {.binning = {.type = SMEMHIST_U8, .bins = WATCHED_BINS},
                              .shape.keys_per_launch = MAX_KEYS_PER_LAUNCH,
                              .keys = counts,
                              .count = count,
                              .counts = counts};
    bool wrapped = false;
    spread = bins_used;
    assert_int_equal(histogram_launch_and_watch(count_on_host, &job, &wrapped), cudaSuccess);
    assert_true(wrapped || counts[WATCHED_BINS - 1] == count / spread);
    return wrapped;
}

TEST(a_count_that_wraps_is_noticed_and_no_other) {
    const size_t full = UINT64_C(1) << 32;
    assert_false(wraps(full - 1, 1));
    assert_true(wraps(full, 1));
    assert_true(wraps(full + 5, 1));
    assert_true(wraps(7 * full, 1));
    assert_false(wraps(full + 5, 2));
    assert_false(wraps(8 * full - 8, 8));
    assert_true(wraps(8 * full - 7, 8));
}

TEST(a_large_input_shrinks_to_fit) {
    static Workspace workspace;
    Sweep sweep = {.catalog = built_in_benchmarks()};
    assert_works(
        sweep_add_lines(&sweep, "histogram bytes=1Gi data=constant strategy=auto", &error));
    DeviceLimits device = small_card(capacities);
    device.free_bytes = 50 * MIB;
    Trial trial;
    Result result;
    assert_true(trial_begin(&trial, sweep.points, &device, 1, &workspace, &result));
    assert_int_equal(result.flags, 1 << FLAG_SHRUNK);
    assert_int_equal(workspace.buffers[0].bytes, 16 * MIB);
    trial_end(&trial);
    sweep_free(&sweep);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(auto_always_has_a_strategy_that_fits),
        cmocka_unit_test(a_million_bins_take_at_most_four_passes_on_every_gpu),
        cmocka_unit_test(a_short_input_gets_the_kernel_that_suits_an_h100),
        cmocka_unit_test(counters_are_narrowed_only_to_save_a_slice),
        cmocka_unit_test(buckets_are_stored_only_by_a_single_launch),
        cmocka_unit_test(only_a_short_input_whose_blocks_all_fit_takes_one_launch),
        cmocka_unit_test(one_launch_that_is_refused_becomes_two),
        cmocka_unit_test(every_block_finds_its_reader_without_dividing),
        cmocka_unit_test(the_library_names_each_bad_argument),
        cmocka_unit_test(a_gpu_with_nothing_to_opt_in_to_plans_with_48_kib),
        cmocka_unit_test(keys_that_need_a_binner_go_only_to_a_kernel_that_has_one),
        cmocka_unit_test(no_part_of_a_request_is_dropped),
        cmocka_unit_test(a_request_may_be_shorter_or_longer_than_the_librarys),
        cmocka_unit_test(a_count_that_wraps_is_noticed_and_no_other),
        cmocka_unit_test(a_large_input_shrinks_to_fit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
