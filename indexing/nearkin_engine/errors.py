"""The one family of errors that users are meant to read."""


class NearkinError(Exception):
    """A failure whose message names the cause and the remedy. `code` is stable and part of the API."""

    code = "failed"


class InvalidOptionError(NearkinError):
    """A build option that cannot be honoured for this collection or on this machine."""

    code = "invalid_option"


class MissingExtraError(NearkinError):
    """A feature whose optional dependencies are not installed."""

    code = "missing_extra"

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(f"{feature} needs the '{extra}' extra: run pip install '.[{extra}]' in nearkin's checkout.")


class UnavailableError(NearkinError):
    """A database, store or engine that does not answer now and may answer later."""

    code = "unavailable"


class EmptyCorpusError(NearkinError):
    """There are no documents to work on."""

    code = "empty_collection"


class DamagedBuildError(NearkinError):
    """A build folder that is incomplete, altered, or of a format that this release does not know."""

    code = "damaged_build"


class RejectedBuildError(NearkinError):
    """A new build that failed its checks."""

    code = "rejected_build"
