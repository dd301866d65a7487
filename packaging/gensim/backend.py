"""A PEP 517 back end that builds gensim's source release.

That release holds C files from Cython 0.29, which Python 3.14 cannot compile, so they are generated again. It lacks
the source of `fastss.c`, so that file is taken from the published wheel for Python 3.13, where it is recent.
"""

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from pathlib import Path

_VERSION = "4.4.0"
_SOURCE_SHA256 = "a3f5b626da5518e79a479140361c663089fe7998df8ba52d56e1ded71ac5bdf5"
_WHEEL_SHA256 = "9033b18920b7774e68eafacdbd87252ffa29382ec465ddb88bd036e00fc86365"
_WHEEL_TAGS = ("--only-binary=gensim", "--python-version=3.13", "--platform=manylinux_2_28_x86_64")


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: str | None = None) -> str:
    compiler = os.environ.get("CXX") or sysconfig.get_config_var("CXX") or "c++"
    if not shutil.which(shlex.split(compiler)[0]):
        sys.exit("Building gensim needs a C++ compiler. Install one: on Debian or Ubuntu, `apt install g++`.")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        release = _download(folder / "source", _SOURCE_SHA256, "--no-binary=gensim", "--no-build-isolation")
        shutil.unpack_archive(release, folder, filter="data")
        source = folder / f"gensim-{_VERSION}"
        with zipfile.ZipFile(_download(folder / "published", _WHEEL_SHA256, *_WHEEL_TAGS)) as published:
            published.extract("gensim/similarities/fastss.c", source)
        for module in source.rglob("*.pyx"):
            _python("cython", "-3", *["--cplus"] * module.with_suffix(".cpp").exists(), module, cwd=source)
        _python("pip", "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir=built", ".", cwd=source)
        (wheel,) = source.glob("built/*.whl")
        shutil.move(wheel, Path(wheel_directory, wheel.name))
    return wheel.name


def _download(folder: Path, sha256: str, *options: str) -> Path:
    """pip fetches the file from the user's own index, and checks its hash before it runs any of it."""
    requirement = folder.with_suffix(".txt")
    requirement.write_text(f"gensim=={_VERSION} --hash=sha256:{sha256}\n")
    _python("pip", "download", "--no-deps", "--require-hashes", "-r", requirement, "-d", folder, *options)
    (file,) = folder.iterdir()
    return file


def _python(*arguments: str | Path, cwd: Path | None = None) -> None:
    subprocess.run([sys.executable, "-m", *arguments], cwd=cwd, check=True)
