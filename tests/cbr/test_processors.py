"""The kernels pack their lanes by other instructions on other processors, and give the same answers."""

import os
import subprocess
import sys

import pytest
from llvmlite.binding import get_host_cpu_features

AGAINST_NUMPY = """
import numpy as np
from damcbr.cbr import make_index
rng = np.random.default_rng(0)
rows = rng.integers(0, 9, (3000, 3)) + rng.choice([0, 2**-24, 2**-3], (3000, 3))  # some tie, and some nearly do
costs = ((rows[:50, None] - rows) ** 2).sum(axis=2)
for k in (1, 20, 150):
    assert (make_index("exact").fit(rows).query(rows[:50], k)[1] == costs.argsort(kind="stable")[:, :k]).all()
"""


@pytest.mark.parametrize("feature", ["", "avx2"])
def test_a_processor_with_narrower_vectors_finds_the_same_cases(feature, tmp_path):
    if feature and not get_host_cpu_features().get(feature):
        pytest.skip(f"This processor lacks {feature}")
    processor = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": feature and f"+{feature}"}
    environment = os.environ | processor | {"NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "-c", AGAINST_NUMPY], env=environment, check=True)
