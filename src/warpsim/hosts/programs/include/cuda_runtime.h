// CUDA's own header includes its neighbour directly, and would miss the retired names.
#pragma once
#pragma GCC system_header
#include_next <cuda_runtime.h>

#include <cuda_runtime_api.h>
