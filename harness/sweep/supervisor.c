#include "harness/sweep/supervisor.h"

#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/sweep/child.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

// Compiling PTX for a GPU newer than the toolkit can take minutes.
static const double start_timeout = 300;
static const double profiler_timeout = 60;
// So many points that fail only under the profiler show that the fault is the profiler's.
enum { MAX_PROFILER_FAILURES = 3 };

typedef struct {
    Assignment *assignment;
    const Listener *listener;
    double point_timeout;
    Child child;
    enum { STARTING, PROFILING, COUNTING, TIMING } stage;
    size_t counting;
    int profiler_failures;
    bool announced;
    Error counter_problem;
} Supervisor;

static ExitStatus lose_counters(Supervisor *supervisor, const Error *why, Error *error) {
    const Listener *listener = supervisor->listener;
    child_end(&supervisor->child, SIGKILL);
    supervisor->counter_problem = *why;
    const ExitStatus status =
        supervisor->announced ? listener->counters_lost(listener->context, why, error) : EXIT_DONE;
    if (supervisor->assignment->counters == COUNTERS_REQUIRE)
        return FAIL_AS(EXIT_FAILED, error, "counters are required, but %s", why->text);
    supervisor->assignment->counters = COUNTERS_OFF;
    return status;
}

static ExitStatus on_ready(Supervisor *supervisor, Environment *environment, Error *error) {
    const Listener *listener = supervisor->listener;
    supervisor->stage = TIMING;
    // A profiler that half started may slow the worker down, so one without it takes over.
    if (*environment->counter_problem.text)
        return lose_counters(supervisor, &environment->counter_problem, error);
    if (supervisor->announced)
        return EXIT_DONE;
    supervisor->announced = true;
    environment->counter_problem = supervisor->counter_problem;
    return listener->ready(listener->context, environment, error);
}

static ExitStatus on_result(Supervisor *supervisor, const Result *result, Error *error) {
    Assignment *assignment = supervisor->assignment;
    const Listener *listener = supervisor->listener;
    const size_t point = assignment->next;
    const ExitStatus status =
        listener->result(listener->context, &assignment->points[point], result, error);
    if (status != EXIT_DONE)
        return status;
    assignment->next++;
    if (assignment->uncountable[point] && result->status == STATUS_OK &&
        assignment->counters != COUNTERS_OFF &&
        (++supervisor->profiler_failures == MAX_PROFILER_FAILURES ||
         assignment->counters == COUNTERS_REQUIRE))
        return lose_counters(supervisor,
                             &(Error){"points that otherwise work fail under the profiler"}, error);
    return EXIT_DONE;
}

static ExitStatus on_message(Supervisor *supervisor, Message *message, Error *error) {
    switch (message->kind) {
    case MESSAGE_REFUSED:
        *error = message->error;
        return message->status;
    case MESSAGE_READY:
        return on_ready(supervisor, &message->environment, error);
    case MESSAGE_PROFILING:
        supervisor->stage = PROFILING;
        break;
    case MESSAGE_COUNTING:
        supervisor->stage = COUNTING;
        supervisor->counting = message->point;
        break;
    case MESSAGE_COUNTERS_LOST:
        return lose_counters(supervisor, &message->error, error);
    case MESSAGE_COUNTER_MISSING:
        supervisor->listener->counter_missing(supervisor->listener->context, message->error.text);
        break;
    case MESSAGE_TIMING:
        supervisor->stage = TIMING;
        break;
    case MESSAGE_RESULT:
        if (message->last)
            child_end(&supervisor->child, SIGKILL);
        return on_result(supervisor, &message->result, error);
    }
    return EXIT_DONE;
}

static double timeout_of(const Supervisor *supervisor) {
    if (supervisor->stage == STARTING)
        return fmax(start_timeout, supervisor->point_timeout);
    if (supervisor->stage == PROFILING)
        return fmax(profiler_timeout, supervisor->point_timeout);
    return supervisor->point_timeout;
}

static ExitStatus on_worker_lost(Supervisor *supervisor, bool hung, Error *error) {
    Result result;
    result_reset(&result, hung ? STATUS_TIMEOUT : STATUS_FAULT);
    const int status = child_end(&supervisor->child, SIGKILL);
    if (hung)
        error_set(&result.reason, "no answer within %s",
                  format_duration(timeout_of(supervisor)).text);
    else if (WIFSIGNALED(status))
        error_set(&result.reason, "the worker was ended by signal %d (%s)", WTERMSIG(status),
                  strsignal(WTERMSIG(status)));
    else
        error_set(&result.reason, "the worker exited with status %d", WEXITSTATUS(status));
    switch (supervisor->stage) {
    case STARTING:
        return FAIL_AS(EXIT_NO_GPU, error, "while opening the GPU: %s", result.reason.text);
    case PROFILING:
        error_locate(&result.reason, "CUPTI failed");
        return lose_counters(supervisor, &result.reason, error);
    case COUNTING:
        // Timing it without the profiler will show whose fault this was.
        supervisor->assignment->uncountable[supervisor->counting] = true;
        return EXIT_DONE;
    case TIMING:
        break;
    }
    return on_result(supervisor, &result, error);
}

ExitStatus supervise(Assignment *assignment, double point_timeout, double stop_at,
                     const Listener *listener, Error *error) {
    Supervisor supervisor = {
        .assignment = assignment, .listener = listener, .point_timeout = point_timeout};
    assignment->uncountable = allocate(assignment->count, sizeof(bool));
    ExitStatus status = EXIT_DONE;
    while (status == EXIT_DONE && (!supervisor.announced || assignment->next < assignment->count)) {
        if (!supervisor.child.pid) {
            supervisor.stage = STARTING;
            if (!child_fork(&supervisor.child, SIGKILL, error)) {
                error_locate(error, "cannot start a worker");
                status = EXIT_FAILED;
                break;
            }
            // The worker keeps the handlers, so a signal to the whole group is not taken for a
            // crash.
            if (!supervisor.child.pid)
                worker_main(assignment, supervisor.child.channel);
        }
        Message message;
        const WaitResult outcome = child_read(&supervisor.child, timeout_of(&supervisor), stop_at,
                                              &message, sizeof message);
        if (outcome == WAIT_STOPPED)
            break;
        status = outcome == WAIT_MESSAGE
                     ? on_message(&supervisor, &message, error)
                     : on_worker_lost(&supervisor, outcome == WAIT_TIMED_OUT, error);
    }
    child_end(&supervisor.child, SIGKILL);
    free(assignment->uncountable);
    assignment->uncountable = NULL;
    return status;
}
