#include "bench/catalog.h"
#include "harness/cli/command.h"

int main(int argc, char **argv) {
    return cli_main(built_in_benchmarks(), argc, argv);
}
