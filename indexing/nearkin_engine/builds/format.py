"""The version of the build format. It has a module of its own so that it can be read without loading NumPy."""

from nearkin_engine.errors import DamagedBuildError

FORMAT = 2
"""Raised when a release adds to a build, or analyses text differently. A build of any other format is outdated.

An outdated build serves until it has been rebuilt. So what a format adds is optional when a build is loaded, and a
stored file, array or field never changes its meaning: it gets a new name.
"""

MANIFEST_FILE = "manifest.json"


class OutdatedBuildError(DamagedBuildError):
    """A build of another format, which this release cannot load."""

    code = "outdated_build"

    def __init__(self, name: str, found: int) -> None:
        super().__init__(
            f"Build {name} is outdated: it has format {found}, and this release writes format {FORMAT}. "
            "A server rebuilds it automatically, and so does `nearkin index`."
        )
        self.format = found
