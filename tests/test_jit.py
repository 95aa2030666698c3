import numba
import pytest

from mlplr._jit import kernel


def fresh_kernel():
    """Return a kernel that is not compiled yet, as a new process would find it."""

    def double(number):
        return 2 * number

    return kernel(double)


@pytest.fixture
def cache_files(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    fresh_kernel()(1)
    return {path.suffix: path for path in tmp_path.rglob("*.nb?")}


@pytest.mark.parametrize("suffix", [".nbi", ".nbc"])
@pytest.mark.parametrize("length", [0, 40])
def test_a_truncated_cache_is_compiled_again_and_repaired(cache_files, suffix, length):
    cache_files[suffix].write_bytes(cache_files[suffix].read_bytes()[:length])
    assert fresh_kernel()(2) == 4
    later = fresh_kernel()
    assert later(2) == 4
    assert later.stats.cache_hits


@pytest.mark.parametrize("suffix", [".nbi", ".nbc"])
def test_a_cache_that_cannot_be_written_is_ignored(cache_files, suffix):
    cache_files[suffix].unlink()
    cache_files[suffix].mkdir()
    assert fresh_kernel()(2) == 4
