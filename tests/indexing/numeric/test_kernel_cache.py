import os
import subprocess
import sys

HEAD = "from nearkin_engine.numeric.kernels import kernel\n"
SCRIPT = "from toy.outer import outer; print(outer(1), len(outer.stats.cache_hits))"


def write_package(folder, step):
    (folder / "toy").mkdir(exist_ok=True)
    (folder / "toy/__init__.py").touch()
    (folder / "toy/inner.py").write_text(f"{HEAD}@kernel\ndef inner(x):\n    return x + {step}\n")
    outer = f"{HEAD}from toy.inner import inner\n@kernel\ndef outer(x):\n    return inner(x)\n"
    if not (folder / "toy/outer.py").exists():
        (folder / "toy/outer.py").write_text(outer)


def result_and_cache_hits(folder, cache_dir=""):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache_dir)}
    return subprocess.check_output([sys.executable, "-B", "-c", SCRIPT], cwd=folder, env=environment, text=True).split()


def test_a_kernel_is_compiled_again_only_when_a_source_that_it_calls_changes(tmp_path):
    write_package(tmp_path, 1)
    assert result_and_cache_hits(tmp_path) == ["2", "0"]
    # What lies beside the package is found although new code is written elsewhere, as in a read-only image.
    assert result_and_cache_hits(tmp_path, tmp_path / "elsewhere") == ["2", "1"]
    write_package(tmp_path, 5)
    assert result_and_cache_hits(tmp_path) == ["6", "0"]
