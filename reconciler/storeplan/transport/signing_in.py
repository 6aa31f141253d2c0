"""A request that trades one credential for another, outside the lanes and before any token exists."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import parse_qsl

from storeplan.core.faults import Fault, Unavailable, Unreachable
from storeplan.core.service import Answer
from storeplan.transport.blocking import blocking_client, is_passing
from storeplan.transport.failures import ERRORS, Misconfigured, NoAnswer, failure
from storeplan.transport.redaction import protect
from storeplan.transport.trace import origin_of, traced

_SECONDS = 30
_CREDENTIAL = re.compile(r"(assertion|secret|token|authorization)$", re.IGNORECASE)


def sign_in(title: str, method: str, url: str, content: bytes | None, headers: Mapping[str, str] | None) -> Answer:
    """Tries once. After `Unavailable`, the request that needs the token is tried again, and this with it."""
    # A refusal may quote what it was given, and a library may quote an answer that it cannot use.
    _protect({**(headers or {}), **dict(parse_qsl((content or b"").decode(errors="replace")))})
    # A CI system hands out its identity token at an address that is a secret too.
    with traced(title, method, url.partition("?")[0] if content else origin_of(url)) as one:
        try:
            with blocking_client(_SECONDS) as client:
                response = client.request(method, url, content=content, headers=headers)
        except (NoAnswer, *ERRORS) as error:
            reason = failure(error)
            fault_type = Fault if isinstance(reason, Misconfigured) else Unreachable
            raise fault_type(f"{title} cannot be reached: {reason}.") from None
        answer = Answer(response.status_code, dict(response.headers.items()), response.content)
        with suppress(ValueError, AttributeError):
            _protect(json.loads(answer.body))
        if one:
            one.responded(answer.status, answer.headers, answer.body)
    if is_passing(answer.status):
        raise Unavailable(f"{title} answered {answer.status}.")
    return answer


def _protect(values: Mapping[str, object]) -> None:
    for name, value in values.items():
        if isinstance(value, str) and _CREDENTIAL.search(name):
            protect(re.sub(r"(?i)\A(basic|bearer) +", "", value))
