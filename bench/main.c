#include "bench/benchmarks.h"
#include "harness/cli/command.h"

int main(int argc, char **argv) {
    return cli_main(benchmarks, argc, argv);
}
