import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference_data():
    """The folder that holds dams/, uci/ and exports/: other people's data, so not part of the project."""
    folder = os.environ.get("DAMCBR_REFERENCE_DATA")
    if not folder:
        pytest.skip("DAMCBR_REFERENCE_DATA is not set")
    return Path(folder)
