import pytest

from lmm_agent import Table


@pytest.fixture
def read(tmp_path):
    """Save some text or bytes under a name, and read the table in it."""

    def read(content, name="data.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return Table.read(path, **options)

    return read
