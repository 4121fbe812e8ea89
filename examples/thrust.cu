// Thrust's sort, scan and reduce, checked on the host. Try: warpsim profile examples/thrust.cu
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <random>
#include <vector>

int main() {
    std::vector<unsigned> expected(300000), found(expected.size());
    std::generate(expected.begin(), expected.end(), std::mt19937(1));
    thrust::device_vector<unsigned> keys(expected.begin(), expected.end());
    int failures = 0;
    auto report = [&](const char* step, bool is_right) {
        printf("%s: %s\n", step, is_right ? "right" : "WRONG");
        failures += !is_right;
    };

    thrust::sort(keys.begin(), keys.end());
    std::sort(expected.begin(), expected.end());
    thrust::copy(keys.begin(), keys.end(), found.begin());
    report("sort", found == expected);

    thrust::inclusive_scan(keys.begin(), keys.end(), keys.begin());
    std::partial_sum(expected.begin(), expected.end(), expected.begin());
    thrust::copy(keys.begin(), keys.end(), found.begin());
    report("scan", found == expected);

    report("reduce", thrust::reduce(keys.begin(), keys.end()) == std::accumulate(expected.begin(), expected.end(), 0u));
    return failures;
}
