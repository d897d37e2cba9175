import os

import pytest

import modmax

# Kernels check no index unless asked to. This must be set before Numba is imported.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")


@pytest.fixture
def read(tmp_path):
    """Save text or bytes under a name, and read that file."""

    def read(content, name="edges.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return modmax.read(path, **options)

    return read


def pytest_addoption(parser):
    parser.addoption(
        "--graphs", type=int, default=100, help="random graphs for each brute-force test"
    )
    parser.addoption("--first-seed", type=int, default=0, help="seed of the first random graph")


def pytest_generate_tests(metafunc):
    if "seeds" in metafunc.fixturenames:
        first, count = (metafunc.config.getoption(name) for name in ("first_seed", "graphs"))
        metafunc.parametrize("seeds", [range(first, first + count)], ids=[""])
