"""Tunes the tiles of matmul.cu for this device, stores the results, and multiplies with the best."""

import sys
from pathlib import Path

import numpy as np

import kernsmith as ks

n = int(sys.argv[1]) if len(sys.argv) > 1 else 256
product = ks.Tunable.from_file(
    Path(__file__).with_name("matmul.cu"),
    values={"BX": 16, "BY": 8, "BK": 8},
    grid="ceil(n / (BX * TX)), ceil(n / (BY * TY))",
    block="BX, BY",
)
a, b = ks.Random(seed=1).uniform((2, n, n), "float32")
c = ks.zeros_like(a)

# Each candidate is checked against the first, and then timed. A second run finds the times in the file.
tuning = ks.tune(product, c, a, b, n, space={"TX": [1, 4], "TY": [2, 8]}, results="matmul.tuned.json")
print("best of", len(tuning.trials), "candidates:", tuning.best and tuning.best.values)

ks.TunedKernel(product, "matmul.tuned.json")(c, a, b, n)
print("largest error:", abs(np.asarray(c) - np.asarray(a) @ np.asarray(b)).max())
