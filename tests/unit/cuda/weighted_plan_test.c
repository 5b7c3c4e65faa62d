#include "tests/unit/unit.h"

#include "kernels/histogram/binning.h"
#include "kernels/histogram/weighted/plan.h"
#include "kernels/histogram/weighted/sorting.h"

static double somewhere[2];

static smemhist_request request_for(smemhist_type type, uint32_t bins, uint32_t channels) {
    smemhist_request request = {.size = sizeof request,
                                .type = SMEMHIST_U32,
                                .keys = somewhere,
                                .count = 1 << 28,
                                .bins = bins,
                                .counts = somewhere,
                                .channels = channels,
                                .weight_type = type,
                                .sums = somewhere};
    for (uint32_t channel = 0; channel < channels; channel++)
        request.weights[channel] = somewhere;
    return request;
}

static WeightedPlan plan_for(const smemhist_request *request, int sms, int shared_cap) {
    Binning binning;
    assert_int_equal(histogram_binning(request, &binning), SMEMHIST_OK);
    return weighted_plan(request, &binning,
                         &(HistogramDevice){.sms = sms, .shared_cap = shared_cap});
}

static void expect_sort_to_fit(const WeightedPlan *plan) {
    const WeightedPass *pass = &plan->pass;
    const size_t per_tile = sorted_tile_bytes(pass) + pass->least_slices * sizeof(Segment);
    assert_in_range(pass->sorting.tiles, 1,
                    (plan->sorting_bytes - sizeof(SortingHeader)) / per_tile);
    if (pass->sorting.after_exchange)
        assert_in_range(quads_in_all_queues(pass->least_slices), 1,
                        (plan->sorting_bytes - sizeof(SortingHeader)) / QUAD_BYTES);
    assert_in_range(sort_shared_bytes(pass), 1, pass->shared_bytes);
    assert_in_range(pass->least_slices, 1, pass->sorting.threads - 1);
    assert_in_range(kept_bins(pass, pass->least_slices), WARP, UINT16_MAX);
}

static void expect_to_fit(const smemhist_request *request, int sms, int shared_cap) {
    const WeightedPlan plan = plan_for(request, sms, shared_cap);
    const WeightedPass *pass = &plan.pass;
    assert_in_range(plan.scratch_bytes - plan.sorting_bytes,
                    totals_cells(pass->totals, pass->channels) * 8, 600 << 20);
    assert_true(plan.scratch_bytes <= 600 << 20);
    assert_in_range(pass->shared_bytes, 1, shared_cap - WEIGHTED_STATIC_BYTES);
    if (pass->sorting.threads)
        expect_sort_to_fit(&plan);
    else
        assert_in_range(pass->most_slices, pass->least_slices, pass->blocks_per_channel);
    assert_true((int)words_that_fit(pass, pass->least_slices) >=
                weight_format(pass->weight_bytes).digits);
    assert_true(pass->totals.bins >= request->bins || pass->totals.bins % WARP == 0);
    assert_int_equal(pass->count_bytes != 0, plan.can_count);
}

TEST(every_plan_fits_its_gpu_and_the_scratch) {
    for (uint32_t bins = SMEMHIST_MAX_BINS; bins; bins = bins * 9 / 10)
        for (uint32_t i = 0; i < 2 * SMEMHIST_MAX_CHANNELS; i++) {
            const smemhist_request request =
                request_for(i % 2 ? SMEMHIST_F32 : SMEMHIST_F64, bins, 1 + i / 2);
            expect_to_fit(&request, 2, 48 << 10);
            expect_to_fit(&request, 40, 64 << 10);
            expect_to_fit(&request, 132, 227 << 10);
        }
}

TEST(six_doubles_and_a_count_take_one_reading_with_227_kib) {
    const smemhist_request request = request_for(SMEMHIST_F64, 16384, 6);
    const WeightedPlan plan = plan_for(&request, 132, 227 << 10);
    assert_true(plan.can_count);
    assert_int_equal(plan.pass.least_slices, 1);
    assert_true(window_span(words_that_fit(&plan.pass, 3), weight_format(sizeof(double))) > 200);
}

TEST(a_long_input_with_many_bins_is_sorted_into_a_bucket_for_each_sm) {
    smemhist_request request = request_for(SMEMHIST_F64, 1 << 20, 1);
    const WeightedPlan plan = plan_for(&request, 132, 227 << 10);
    assert_int_equal(plan.pass.totals.bins, request.bins);
    assert_int_equal(plan.pass.least_slices, 132);
    assert_true(plan.pass.sorting.tiles * tile_items(&plan.pass) > 2 * request.bins);
    request.count = 1000;
    assert_int_equal(plan_for(&request, 132, 227 << 10).pass.sorting.threads, 0);
}

TEST(buckets_may_round_only_if_one_sort_gives_the_whole_sums) {
    smemhist_request whole = request_for(SMEMHIST_F32, 1 << 20, 1);
    whole.count = 1 << 25;
    assert_true(plan_for(&whole, 132, 227 << 10).pass.sorting.may_round);
    smemhist_request others[] = {whole, whole, whole, whole};
    others[0].count = 1 << 27;
    others[1].flags = SMEMHIST_ADD;
    others[2].exact_sums = somewhere;
    others[3].bins = 6000000;
    FOR_EACH (request, others, COUNT_OF(others))
        assert_false(plan_for(request, 132, 227 << 10).pass.sorting.may_round);
}

TEST(a_long_channel_of_floats_is_offered_to_an_exchange_if_that_fits) {
    smemhist_request request = request_for(SMEMHIST_F32, 1 << 20, 1);
    request.count = 1 << 23;
    assert_true(plan_for(&request, 132, 227 << 10).pass.sorting.after_exchange);
    assert_false(plan_for(&request, 132, 163 << 10).pass.sorting.after_exchange);
    assert_false(plan_for(&request, 84, 227 << 10).pass.sorting.after_exchange);
    smemhist_request others[] = {request, request, request, request, request, request, request};
    others[0].count = 1 << 21;
    others[1].count = ((size_t)1 << 32) + (1 << 23);
    others[2].flags = SMEMHIST_ADD;
    others[3].exact_sums = somewhere;
    others[4].bins++;
    others[5].channels = 2;
    others[6].weight_type = SMEMHIST_F64;
    FOR_EACH (other, others, COUNT_OF(others))
        assert_false(plan_for(other, 132, 227 << 10).pass.sorting.after_exchange);
}

static uint32_t words_for_floats(uint32_t least, uint32_t greatest, uint32_t items) {
    const Exponents exponents = {.below_special = 255 - least, .greatest = greatest};
    return window_for_all(exponents, items, WARP, weight_format(sizeof(float))).words;
}

TEST(a_window_to_round_from_holds_every_weight_and_their_sum) {
    assert_int_equal(words_for_floats(100, 122, 65535), 2);
    assert_int_equal(words_for_floats(100, 123, 65535), 3);
    assert_int_equal(words_for_floats(100, 122, 65536), 3);
    assert_int_equal(words_for_floats(100, 132, 1), 3);
    assert_int_equal(words_for_floats(100, 186, 65535), 4);
    assert_int_equal(words_for_floats(100, 187, 65535), 0);
}

TEST(no_window_holds_denormals_or_infinities_or_reaches_them) {
    assert_int_equal(words_for_floats(0, 5, 8), 0);
    assert_int_equal(words_for_floats(200, 255, 8), 0);
    assert_int_equal(words_for_floats(224, 224, 8), 0);
    assert_int_equal(words_for_floats(223, 224, 8), 2);
}

TEST(nothing_is_sorted_for_a_few_slices_or_for_many_parts_of_the_bins) {
    const smemhist_request few = request_for(SMEMHIST_F32, 100000, 1);
    assert_int_equal(plan_for(&few, 132, 227 << 10).pass.sorting.threads, 0);
    const smemhist_request many = request_for(SMEMHIST_F64, 1 << 22, 1);
    assert_int_equal(plan_for(&many, 132, 227 << 10).pass.sorting.threads, 0);
}

TEST(counts_that_could_wrap_are_left_to_the_call_that_watches_them) {
    smemhist_request request = request_for(SMEMHIST_F32, 256, 1);
    request.count = (size_t)1 << 32;
    assert_false(plan_for(&request, 132, 227 << 10).can_count);
    request.flags = SMEMHIST_COUNTS_64;
    assert_true(plan_for(&request, 132, 227 << 10).can_count);
}

#define EXPECT_REFUSED(status, change)                                                             \
    do {                                                                                           \
        smemhist_request request = request_for(SMEMHIST_F64, 4, 2);                                \
        request.change;                                                                            \
        assert_int_equal(smemhist_run(&request, NULL, 0, NULL), status);                           \
    } while (0)

TEST(bad_weights_are_refused) {
    EXPECT_REFUSED(SMEMHIST_BAD_WEIGHTS, channels = SMEMHIST_MAX_CHANNELS + 1);
    EXPECT_REFUSED(SMEMHIST_BAD_WEIGHTS, weight_type = SMEMHIST_F16);
    EXPECT_REFUSED(SMEMHIST_BAD_WEIGHTS, weight_stride = 1);
    EXPECT_REFUSED(SMEMHIST_BAD_WEIGHTS, weight_stride = (size_t)-8);
    EXPECT_REFUSED(SMEMHIST_BAD_POINTER, weights[1] = NULL);
    EXPECT_REFUSED(SMEMHIST_BAD_POINTER, sums = NULL);
    EXPECT_REFUSED(SMEMHIST_BAD_POINTER, exact_sums = (char *)somewhere + 4);
    EXPECT_REFUSED(SMEMHIST_BAD_COUNT, count = PTRDIFF_MAX / 4);
    EXPECT_REFUSED(SMEMHIST_SCRATCH_TOO_SMALL, count = 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_plan_fits_its_gpu_and_the_scratch),
        cmocka_unit_test(six_doubles_and_a_count_take_one_reading_with_227_kib),
        cmocka_unit_test(a_long_input_with_many_bins_is_sorted_into_a_bucket_for_each_sm),
        cmocka_unit_test(buckets_may_round_only_if_one_sort_gives_the_whole_sums),
        cmocka_unit_test(a_long_channel_of_floats_is_offered_to_an_exchange_if_that_fits),
        cmocka_unit_test(a_window_to_round_from_holds_every_weight_and_their_sum),
        cmocka_unit_test(no_window_holds_denormals_or_infinities_or_reaches_them),
        cmocka_unit_test(nothing_is_sorted_for_a_few_slices_or_for_many_parts_of_the_bins),
        cmocka_unit_test(counts_that_could_wrap_are_left_to_the_call_that_watches_them),
        cmocka_unit_test(bad_weights_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
