"""Why a request cannot be served. `Refused`, for a wrong request, is in `gymdeck.messages.base`."""

from pathlib import Path


class ApiError(Exception):
    status = 400


class Forbidden(ApiError):
    status = 403


class NotFound(ApiError):
    status = 404


class Conflict(ApiError):
    status = 409


class NoPolicyYet(Conflict):
    pass


class TooLarge(ApiError):
    status = 413


class JobFailed(ApiError):
    """A job has raised, crashed or run out of time."""

    status = 422

    def __init__(self, message: str, traceback: str | None = None) -> None:
        super().__init__(message)
        self.traceback = traceback


class Unavailable(ApiError):
    status = 503


class WorkerGone(Unavailable):
    """It says nothing about the request, which may well succeed with the next worker."""

    def __init__(self) -> None:
        super().__init__("The worker has gone. Try again.")


class StorageFailed(ApiError):
    status = 507

    def __init__(self, folder: Path, reason: str) -> None:
        super().__init__(f"Cannot write to {folder}: {reason}. If the disk is full, make room.")


def traceback_of(error: Exception) -> str | None:
    return error.traceback if isinstance(error, JobFailed) else None
