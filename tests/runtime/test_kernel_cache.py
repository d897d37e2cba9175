"""A damaged or full cache costs a compilation, and no more."""

import os
import subprocess
import sys

import pytest

from modmax.runtime.kernel_cache import remove_unused

SCORE = "import modmax; print(modmax.modularity([(0, 1), (2, 3)], [[0, 1], [2, 3]]))"


def python(code, **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    done = subprocess.run(
        [sys.executable, "-c", code], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done


def test_truncated_files_are_compiled_again(tmp_path):
    code = f"import logging; logging.basicConfig(level='INFO'); {SCORE}"
    python(code, MODMAX_CACHE_DIR=tmp_path)
    for path in (min(tmp_path.rglob("*.nbi")), max(tmp_path.rglob("*.nbc"))):
        path.write_bytes(path.read_bytes()[:40])
    done = python(code, MODMAX_CACHE_DIR=tmp_path)
    assert (done.stdout, "Compiling" in done.stderr) == ("0.5\n", True)
    assert "Compiling" not in python(code, MODMAX_CACHE_DIR=tmp_path).stderr


@pytest.mark.skipif(os.name != "posix", reason="limits the size of files")
def test_a_full_disk_is_one_warning(tmp_path):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"
    done = python(f"{limit}; {SCORE}", MODMAX_CACHE_DIR=tmp_path, PYTHONDONTWRITEBYTECODE=1)
    assert (done.stdout, done.stderr.count("Set MODMAX_CACHE_DIR")) == ("0.5\n", 1)


def test_only_long_unused_kernels_are_removed(tmp_path):
    files = {"a" * 16: "k.nbi", "b" * 16: "k.nbi", "c" * 16: "thesis.tex", "downloads": "k.nbi"}
    for folder, name in files.items():
        (tmp_path / folder / "model").mkdir(parents=True)
        (tmp_path / folder / "model" / name).touch()
        os.utime(tmp_path / folder, None if folder == "b" * 16 else (0, 0))
    remove_unused(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == files.keys() - {"a" * 16}


def test_kernels_also_run_as_plain_python():
    code = """
import modmax, modmax.runtime.prefetch
modmax.runtime.prefetch.LEAST_SCATTERED_NODES = modmax.runtime.prefetch.LEAST_PREFETCHED_NODES = 0
print(modmax.solve("example:florentine"), modmax.detect("example:karate", "cnm"))
"""
    done = python(code, NUMBA_DISABLE_JIT=1)
    assert "0.3987500, 3 communities, optimal" in done.stdout
    assert "0.3806706" in done.stdout
