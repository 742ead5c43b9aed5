"""Turns every failure into an `ErrorBody`."""

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import Response

from gymdeck.messages.base import ErrorBody, Problem, Refused
from gymdeck_backend.errors import ApiError


def error_response(error: Exception) -> Response:
    headers = None
    if isinstance(error, RequestValidationError):
        # The first part of a location only says `body` or `query`.
        found = Refused.from_errors({**each, "loc": each["loc"][1:]} for each in error.errors())
        error = Refused(
            *(Problem(field=each.field or "body", message=each.message) for each in found.problems)
        )
    match error:
        case Refused():
            status, body = 422, ErrorBody(detail=str(error), problems=error.problems)
        case ApiError():
            status, body = error.status, ErrorBody(detail=str(error))
        case HTTPException():
            status, body, headers = error.status_code, ErrorBody(detail=error.detail), error.headers
        case _:
            status, body = 500, ErrorBody(detail="The server has a fault. Its log has the details.")
    return Response(body.model_dump_json(), status, headers, "application/json")


def explain_errors(app: FastAPI) -> None:
    async def handle(_: HTTPConnection, error: Exception) -> Response:
        return error_response(error)

    for kind in (Refused, ApiError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, handle)
