import pytest

from damcbr import open_dam
from tests.desk import DAYS, HEAD, Desk


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path)
    assert desk.bring(HEAD + DAYS).summary == "Days: 3 new, 0 the same, 0 changed"
    return desk


@pytest.fixture
def real_dam(reference_data):
    """Opens a real record by a name such as flows/folsom."""
    return lambda name, **settings: open_dam(reference_data / f"{name}.csv", **settings)
