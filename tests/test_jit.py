import numba
import pytest

from mlplr._jit import kernel


def compiled_anew():
    """As a new process would find it."""

    def double(number):
        return 2 * number

    return kernel(double)


@pytest.fixture
def cached(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    compiled_anew()(1)
    return {path.suffix: path for path in tmp_path.rglob("*.nb?")}


@pytest.mark.parametrize("suffix", [".nbi", ".nbc"])
@pytest.mark.parametrize("length", [0, 40])
def test_a_truncated_cache_is_compiled_again_and_mended(cached, suffix, length):
    cached[suffix].write_bytes(cached[suffix].read_bytes()[:length])
    assert compiled_anew()(2) == (later := compiled_anew())(2) == 4
    assert later.stats.cache_hits


@pytest.mark.parametrize("suffix", [".nbi", ".nbc"])
def test_a_cache_that_cannot_be_written_is_done_without(cached, suffix):
    cached[suffix].unlink()
    cached[suffix].mkdir()
    assert compiled_anew()(2) == 4
