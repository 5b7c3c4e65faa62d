// The worker of a build without CUDA, which can only say so.
#include "harness/sweep/worker.h"

#include "harness/base/file.h"

#include <unistd.h>

void worker_main(const Assignment *assignment, int channel) {
    (void)assignment;
    const Message refusal = {
        .kind = MESSAGE_REFUSED,
        .status = EXIT_NO_GPU,
        .error = {"this smembench was built without CUDA; to measure, build it where the CUDA "
                  "Toolkit is, with scripts/run.sh or -DSMEMBENCH_WITH_CUDA=ON"}};
    _exit(write_all(channel, &refusal, sizeof refusal) ? EXIT_DONE : EXIT_FAILED);
}
