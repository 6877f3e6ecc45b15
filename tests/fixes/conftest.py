import pytest

from tests.support.sandbox import running_board


@pytest.fixture
def board(tmp_path):
    with running_board(tmp_path) as sandbox:
        yield sandbox
