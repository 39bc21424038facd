import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("KERNSMITH_BUILD_DIR", ROOT / "build")).resolve()


@pytest.fixture(scope="session")
def bin_dir():
    """Where the built programs are."""
    return BUILD / "bin"


@pytest.fixture(scope="session")
def data_dir():
    """The public reference data, which is not part of the repository."""
    path = os.environ.get("KERNSMITH_TEST_DATA")
    if not path or not Path(path).is_dir():
        pytest.skip("KERNSMITH_TEST_DATA does not name the reference data")
    return Path(path).resolve()
