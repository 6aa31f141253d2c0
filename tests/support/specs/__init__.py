"""Checks exchanges with a sandbox straight against the stores' own API descriptions."""

from support.specs import apple, play, revenuecat
from support.specs.departures import ALL

_CHECKERS = {"apple": apple, "play": play, "reporting": play, "revenuecat": revenuecat}


def request_violations(exchange, allowed=ALL):
    return _named(exchange, _CHECKERS[exchange["service"]].request_problems(exchange, allowed))


def answer_violations(exchange, allowed=ALL):
    # A 502 comes from a proxy in front of the store, and status 0 is no answer at all.
    if exchange["status"] in (0, 502):
        return []
    return _named(exchange, _CHECKERS[exchange["service"]].answer_problems(exchange, allowed), "the answer to ")


def _named(exchange, problems, prefix=""):
    return [f"{prefix}{exchange['method']} {exchange['path']}: {problem}" for problem in problems]
