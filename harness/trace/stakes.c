#include "harness/trace/stakes.h"

#include "harness/base/index.h"
#include "harness/base/memory.h"
#include "harness/sass/opcodes.h"
#include "harness/trace/lines.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// docs/trace.md gives the reasons for these.
enum { FEWEST_WARPS = 4, LEAVE_KERNEL_PERCENT = 3, LEAVE_PROGRAM_PERCENT = 1 };
enum { UNLIKE_PERCENT = 5 };

static Stake *stake_named(Stakes *stakes, Index *names, const char *name) {
    const size_t number = index_add(names, name);
    if (number == stakes->count)
        APPEND(stakes->items, stakes->count, (Stake){.name = name});
    return &stakes->items[number];
}

// The least that these take of the pipe, as measured in docs/trace.md.
static int64_t cycles_for_bytes(const Instruction *at) {
    const int64_t lines = at->bytes / (BANKS * BANK_BYTES);
    if (op_bypasses_l1(at->op))
        return lines / 2;
    return opcode_loads_in_bulk(at->opcode) ? 0 : lines;
}

// The fetches of cp.async.cg are the cycles of another unit, which sends requests to the L2.
static void add_instruction(Stake *stake, const Instruction *at) {
    const bool by_rule = is_modelled(at) && at->op != OP_CP_ASYNC_CG;
    stake->pipe_cycles += by_rule ? at->wavefronts : cycles_for_bytes(at);
    stake->waste += is_modelled(at) ? waste_of(at) : 0;
    stake->unjudged |= at->requests && !is_modelled(at);
    if (at->requests && !by_rule && !at->bytes)
        stake->left_out |= UINT64_C(1) << at->op;
}

static Doubt find_doubt(const Stake *stake) {
    const TimedKernel *timed = stake->timed;
    if (!timed)
        return DOUBT_NOT_TIMED;
    const bool uses_pipe = stake->pipe_cycles || stake->waste;
    if (uses_pipe && timed->sm_cycles <= 0)
        return DOUBT_NO_MATCH;
    if (uses_pipe && stake->pipe_cycles > timed->sm_cycles)
        return DOUBT_OVERFULL;
    if (timed->launches != stake->launches)
        return DOUBT_OTHER_COUNT;
    if (uses_pipe && 100 * timed->unlike_ns > UNLIKE_PERCENT * timed->time_ns)
        return DOUBT_OTHER_SHAPES;
    return stake->waste && timed->warps_per_sm < FEWEST_WARPS ? DOUBT_FEW_WARPS : DOUBT_NONE;
}

static void weigh(Stake *stake, double all_us) {
    const TimedKernel *timed = stake->timed;
    // A kernel that only the timed run launched is in doubt; one that --kernel left out is not.
    stake->doubt = stake->traced || !stake->launches ? find_doubt(stake) : DOUBT_NONE;
    stake->time_percent = timed ? (double)timed->time_ns / 10 / all_us : NAN;
    stake->pipe_percent = stake->ceiling_percent = NAN;
    if (timed && stake->traced && stake->doubt != DOUBT_NO_MATCH &&
        stake->doubt != DOUBT_OVERFULL) {
        const double cycles = (double)max64(timed->sm_cycles, 1);
        stake->pipe_percent = 100 * (double)stake->pipe_cycles / cycles;
        // A ceiling must err upwards, so what cp.async.cg wastes stays in it.
        stake->ceiling_percent = fmin(100 * (double)stake->waste / cycles, 100);
    }
    stake->program_percent = stake->time_percent * (stake->doubt   ? 1
                                                    : stake->waste ? stake->ceiling_percent / 100
                                                                   : 0);
    stake->leave =
        stake->waste && (stake->program_percent < LEAVE_PROGRAM_PERCENT ||
                         (!stake->doubt && stake->ceiling_percent < LEAVE_KERNEL_PERCENT));
}

static int larger_first(double a, double b) {
    return (a < b) - (a > b);
}

// Of the program's time, in percent; 0 if it is not known.
static double share_of(const Stake *stake, int64_t waste) {
    return waste && !isnan(stake->program_percent)
               ? stake->program_percent * (double)waste / (double)stake->waste
               : 0;
}

int compare_at_stake(const Stake *a, int64_t waste_a, const Stake *b, int64_t waste_b) {
    if (!waste_a || !waste_b)
        return !waste_a - !waste_b;
    if (a->leave != b->leave)
        return a->leave - b->leave;
    const int by_time = larger_first(share_of(a, waste_a), share_of(b, waste_b));
    return by_time ? by_time : larger_first((double)waste_a, (double)waste_b);
}

static int compare_stakes(const void *first, const void *second) {
    const Stake *a = first;
    const Stake *b = second;
    int order = compare_at_stake(a, a->waste, b, b->waste);
    order = order ? order
                  : larger_first(a->timed ? a->time_percent : 0, b->timed ? b->time_percent : 0);
    return order ? order : strcmp(a->name, b->name);
}

static void place_kernels(Stakes *stakes, const Trace *trace) {
    AUTO(index_free) Index names = {0};
    for (size_t i = 0; i < stakes->count; i++)
        index_add(&names, stakes->items[i].name);
    for (size_t i = 0; i < trace->kernel_count; i++)
        stakes->of_kernel[i] = index_add(&names, trace->kernels[i].name);
}

Stakes weigh_stakes(const Trace *trace) {
    Stakes stakes = {0};
    if (!trace->timed_count)
        return stakes;
    AUTO(index_free) Index names = {0};
    for (size_t i = 0; i < trace->timed_count; i++) {
        stake_named(&stakes, &names, trace->timed[i].name)->timed = &trace->timed[i];
        stakes.time_us += (double)trace->timed[i].time_ns / 1000;
    }
    for (size_t i = 0; i < trace->kernel_count; i++) {
        Stake *stake = stake_named(&stakes, &names, trace->kernels[i].name);
        stake->launches += trace->kernels[i].launches;
        stake->traced += trace->kernels[i].traced;
    }
    stakes.of_kernel = allocate(trace->kernel_count, sizeof *stakes.of_kernel);
    place_kernels(&stakes, trace);
    for (size_t i = 0; i < trace->instruction_count; i++) {
        const Instruction *at = &trace->instructions[i];
        add_instruction(&stakes.items[stakes.of_kernel[at->kernel]], at);
    }
    FOR_EACH (stake, stakes.items, stakes.count) {
        weigh(stake, stakes.time_us);
        stakes.program_percent += stake->timed ? stake->program_percent : 0;
    }
    qsort(stakes.items, stakes.count, sizeof *stakes.items, compare_stakes);
    place_kernels(&stakes, trace);
    return stakes;
}

void stakes_free(Stakes *stakes) {
    free(stakes->items);
    free(stakes->of_kernel);
}

const Stake *stake_of(const Stakes *stakes, int64_t kernel) {
    return stakes->count ? &stakes->items[stakes->of_kernel[kernel]] : NULL;
}

void add_doubt(Text *out, const Stake *stake) {
    const TimedKernel *timed = stake->timed;
    add_brief_name(out, stake->name);
    if (stake->doubt == DOUBT_NOT_TIMED)
        text_add(out, ": the timed run has no launch of it");
    else if (stake->doubt == DOUBT_NO_MATCH)
        text_add(out, ": its traced launches could not be matched with cycles of the timed run%s",
                 stake->traced < stake->launches ? "; try --launches all" : "");
    else if (stake->doubt == DOUBT_OVERFULL)
        text_add(out, ": its wavefronts do not fit in its time, so the two runs did different "
                      "work or the rule is too high for it");
    else if (stake->doubt == DOUBT_OTHER_COUNT)
        text_add(out, ": the two runs differ, with %" PRId64 " and then %" PRId64 " launches of it",
                 stake->launches, timed->launches);
    else if (stake->doubt == DOUBT_OTHER_SHAPES)
        text_add(out,
                 ": %.0f%% of its time is in launches that the traced ones do not stand for; try "
                 "--launches all",
                 100 * (double)timed->unlike_ns / (double)timed->time_ns);
    else
        text_add(out,
                 ": with %" PRId64 " warp%s on an SM it waits for latency, and a cure may save "
                 "twice its ceiling",
                 timed->warps_per_sm, plural(timed->warps_per_sm));
}

const char *verdict_of(const Stake *stake) {
    if (stake->leave)
        return stake->unjudged ? "not all modelled" : "leave it";
    if (stake->doubt)
        return stake->doubt == DOUBT_FEW_WARPS ? "too few warps" : "in doubt";
    if (!stake->traced)
        return "not traced";
    if (stake->waste)
        return "worth a try";
    return stake->unjudged ? "not all modelled" : "no conflict traced";
}

void add_left_out(Text *out, const Stake *stake) {
    for (int op = 0; op < OP_COUNT; op++)
        if (stake->left_out >> op & 1)
            text_add_item(out, ", ", op_names[op]);
}

Table tabulate_stakes(const Stakes *stakes) {
    Table table = table_create("kernel,#launches,#time_us,#pipe_percent,#ceiling_percent,"
                               "#time_percent,#traced,#warps_per_sm,verdict,left_out");
    FOR_EACH (at, stakes->items, stakes->count) {
        table_add(&table, "%s", at->name);
        table_add_count(&table, at->timed ? at->timed->launches : 0);
        table_add_number(&table, at->timed ? (double)at->timed->time_ns / 1000 : NAN);
        table_add_number(&table, at->pipe_percent);
        table_add_number(&table, at->ceiling_percent);
        table_add_number(&table, at->time_percent);
        table_add_count(&table, at->traced);
        table_add_count(&table, at->timed ? at->timed->warps_per_sm : NOT_KNOWN);
        table_add(&table, "%s", verdict_of(at));
        AUTO(text_free) Text ops = {0};
        add_left_out(&ops, at);
        table_add(&table, "%s", text_string(&ops));
    }
    return table;
}
