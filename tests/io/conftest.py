import numpy as np
import pytest


@pytest.fixture
def volume():
    """Noise whose three lengths differ, so that no transpose goes unseen."""
    return np.random.default_rng(0).integers(0, 1000, (4, 5, 6)).astype(np.int16)
