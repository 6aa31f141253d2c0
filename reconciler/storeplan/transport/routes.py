"""The way to a host: through which proxy, and trusting whose certificates."""

import os
import ssl
from functools import cache
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import httpx

from storeplan.transport.failures import BAD_ADDRESS, Misconfigured

CONNECT_SECONDS = 15
HEADERS = {"User-Agent": "storeplan", "Accept": "*/*", "Accept-Encoding": "gzip, deflate"}
_LOOPBACK = ("127.0.0.1", "localhost", "::1")


class Route(NamedTuple):
    certificates: ssl.SSLContext
    proxy: httpx.Proxy | None


def route_to(url: str) -> Route:
    """Raises `Misconfigured` if the environment names a proxy or certificates that cannot be used."""
    try:
        certificates = trusted()
    except OSError as error:
        raise Misconfigured(f"the certificates in SSL_CERT_FILE cannot be read ({error.strerror})") from None
    try:
        named = proxy_for(url)
        proxy = httpx.URL(named) if named else None
    except (httpx.InvalidURL, ValueError):
        raise Misconfigured(BAD_ADDRESS) from None
    if proxy is None:
        return Route(certificates, None)
    if proxy.scheme not in ("http", "https"):
        raise Misconfigured("its proxy is not an HTTP proxy. Name one in HTTPS_PROXY, or the host in NO_PROXY")
    if ":" in proxy.username:  # The proxy would take the rest of the name for the password.
        raise Misconfigured(BAD_ADDRESS)
    return Route(certificates, httpx.Proxy(proxy, ssl_context=certificates if proxy.scheme == "https" else None))


def is_loopback(url: str) -> bool:
    try:
        return urlsplit(url).hostname in _LOOPBACK
    except ValueError:
        return False


def proxy_for(url: str) -> str | None:
    if is_loopback(url):
        return None
    address, proxies = urlsplit(url), getproxies()
    proxy = proxies.get(address.scheme) or proxies.get("all")
    # urllib knows none of these spellings: a star in a list, IPv6 without brackets, and a whole origin.
    spellings = {"*", address.hostname, f"{address.scheme}://{address.netloc}"}
    exempt = any(each.strip() in spellings for each in proxies.get("no", "").split(","))
    if not proxy or exempt or proxy_bypass(address.netloc):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def trusted() -> ssl.SSLContext:
    return _authorities(os.environ.get("SSL_CERT_FILE") or None, os.environ.get("SSL_CERT_DIR") or None)


@cache
def _authorities(file: str | None, folder: str | None) -> ssl.SSLContext:
    """Mozilla's unless others are named, since Python on macOS may come with none."""
    if not file and not folder:
        import certifi

        file = certifi.where()
    return ssl.create_default_context(cafile=file, capath=folder)
