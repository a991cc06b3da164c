import pytest

from tests.desk import DAYS, HEAD, Desk


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path)
    assert desk.bring(HEAD + DAYS).summary == "Days: 3 new, 0 the same, 0 changed"
    return desk
