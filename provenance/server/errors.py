"""Failures in the protocol's shape."""

from dataclasses import dataclass
from typing import Any

_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "2"}}


@dataclass(eq=False)
class ApiError(Exception):
    """The message goes to the caller, so the causes of the server's own failures stay out of it."""

    status: int
    message: str
    code: str | None = None
    param: str | None = None

    @property
    def headers(self) -> dict[str, str]:
        return _HEADERS.get(self.status, {})

    def as_json(self) -> dict[str, Any]:
        kind = "rate_limit_error" if self.status == 429 else "invalid_request_error"
        kind = "server_error" if self.status >= 500 else kind
        return {"error": {"message": self.message, "type": kind, "param": self.param, "code": self.code}}


def stopping() -> ApiError:
    return ApiError(503, "The server is stopping; try again shortly.", "server_stopping")


def failed() -> ApiError:
    return ApiError(500, "The reply could not be written and logged; try again, or tell the operator.", "not_logged")
