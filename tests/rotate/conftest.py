import pytest

from tests.rotate.samples import ship_cart


@pytest.fixture
def cart(tmp_path):
    path = tmp_path / "game.p8"
    path.write_bytes(ship_cart())
    return path
