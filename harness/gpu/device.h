// Finding a GPU and reading its limits. Only a worker process may call this: CUDA does not
// survive a fork.
#pragma once

#include "harness/base/error.h"
#include "harness/results/device.h"

// Makes the device current. The error tells no driver from an old one, and from no GPU.
bool device_open(int number, Device *device, Error *error);
