import numba
import pytest

from workbench import kernels


def double(number):
    return 2 * number


@pytest.mark.parametrize("writable", [True, False])
def test_kernels_are_cached_where_they_can_be_and_run_anyway(tmp_path, monkeypatch, writable):
    home = tmp_path / "home"
    if not writable:
        home.write_text("a file, so no folder can be made below it")
    monkeypatch.setenv("WORKBENCH_CACHE", str(home / "cache"))
    monkeypatch.setattr(kernels, "kernel_folder", kernels.kernel_folder.__wrapped__)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    assert kernels.kernel("int", "int")(double).native.ctypes(21) == 42
    compiled = kernels.compiled(double)
    assert compiled(4) == 8
    assert (compiled.stats.cache_path is not None) == writable
    assert any(tmp_path.rglob("*.nbi")) == writable


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_damaged_cache_is_rebuilt(tmp_path, monkeypatch, suffix, kept):
    monkeypatch.setattr(kernels, "kernel_folder", lambda _: tmp_path)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    assert kernels.compiled(double)(1) == 2
    (path,) = tmp_path.rglob(f"*.{suffix}")
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * kept)])
    mended, later = kernels.compiled(double), kernels.compiled(double)
    assert (mended(2), later(3), sum(later.stats.cache_hits.values())) == (4, 6, 1)
