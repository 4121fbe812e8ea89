"""Launches of kernels/detection.cu."""

import numpy as np
from inputs import K, launches_of, uniform, zeros

case = launches_of("detection.cu")
CASES = [
    case("nms_masks", (128, 128), 64, [uniform((8 * K, 4), 1, 200), zeros((8 * K, 128), np.uint64)]),
    case(
        "roi_align",
        300 * 49,
        256,
        [uniform((256, 64, 64)), uniform((300, 4), 2, 31), zeros((300, 256, 49)), 256],
        tolerance=1e-5,
    ),
    *(
        case(
            "top_five_classes", rows // 4, (32, 4), [uniform((rows, cols)), zeros((rows, 5), np.int32), cols], str(cols)
        )
        for rows, cols in [(8 * K, 1000), (64, 21_843)]
    ),
]
