"""Why a request got no answer, in words of ours. Those of httpx may quote the address, which can be a secret."""

import os
import socket
import ssl
from collections.abc import Iterator

import httpx

# What sending a request and reading its answer can raise. Some TLS errors reach us as they are.
ERRORS = (httpx.HTTPError, httpx.InvalidURL, OSError)
BAD_ADDRESS = "the address, or its proxy's, is not valid"


class NoAnswer(Exception):
    """The request may have arrived."""


class NeverSent(NoAnswer):
    """No byte of the request left."""


class Misconfigured(NeverSent):
    """The address, proxy or certificate is wrong, so waiting does not help."""


def failure(error: BaseException, *, connected: bool = True) -> NoAnswer:
    """`connected` is false if the request is known not to have left, as when a proxy has made no tunnel yet."""
    if isinstance(error, NoAnswer):
        return error
    if mistake := _mistake(error):
        return Misconfigured(mistake)
    if not connected or isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError):
        return NeverSent(_why_not_connected(error))
    if isinstance(error, httpx.TimeoutException | TimeoutError):
        return NoAnswer("it took too long")
    if isinstance(error, httpx.DecodingError | httpx.ProtocolError) and "disconnected" not in str(error):
        return NoAnswer("the answer is cut short or cannot be read")
    return NoAnswer("the connection was closed")


def _mistake(error: BaseException) -> str:
    if isinstance(error, httpx.InvalidURL | httpx.UnsupportedProtocol):
        return BAD_ADDRESS
    if isinstance(error, httpx.LocalProtocolError) and str(error).startswith("Illegal header"):
        return "a header is not valid"
    if isinstance(error, httpx.ProxyError) and str(error).startswith("4"):
        return _why_not_connected(error)
    for cause in _causes(error):
        if isinstance(cause, ssl.SSLCertVerificationError):
            return f"its certificate is not trusted ({cause.verify_message})"
    return ""


def _why_not_connected(error: BaseException) -> str:
    if isinstance(error, httpx.ProxyError):
        return f"the proxy answered {str(error)[:3]}"
    if isinstance(error, httpx.TimeoutException):
        return "it took too long"
    for cause in _causes(error):
        if isinstance(cause, socket.gaierror):
            return "its name cannot be looked up"
        if isinstance(cause, ssl.SSLError):
            return "no secure connection came about"
        if isinstance(cause, OSError) and cause.errno:
            return f"the connection failed ({os.strerror(cause.errno)})"
    return "the connection was closed"


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """The error and all that led to it. A host with several addresses fails with a group of errors."""
    while error:
        yield error
        error = error.exceptions[0] if isinstance(error, BaseExceptionGroup) else error.__cause__ or error.__context__
