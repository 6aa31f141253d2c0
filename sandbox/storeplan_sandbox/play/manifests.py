"""Who a bundle or an APK says it is."""

import re
import struct
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from storeplan_sandbox import archives
from storeplan_sandbox.play import errors

# Android goes by these ids, and shrinkers blank the names.
_RESOURCES = {0x0101021B: "versionCode", 0x0101021C: "versionName"}
_POOL, _RESOURCE_MAP, _ELEMENT = 0x001, 0x180, 0x102
_JAR_SIGNATURE = re.compile(r"META-INF/[^/]+\.(RSA|DSA|EC)")
_SIGNING_BLOCK = b"APK Sig Block 42"
_BILLING = "com.android.vending.BILLING"
LABELS = {"bundle": "Android App Bundle", "apk": "APK"}


@dataclass(frozen=True, slots=True)
class Manifest:
    package: str
    version_code: int
    version_name: str
    # Whether there is a signature. It is not verified.
    signed: bool
    billing: bool = False  # It asks for the permission to sell.


def read(path: Path, kind: str) -> Manifest:
    if not zipfile.is_zipfile(path):
        raise errors.refusal(403, f"The {LABELS[kind]} is not a valid ZIP archive.")
    try:
        with path.open("rb") as file, zipfile.ZipFile(file) as archive:
            signed = any(map(_JAR_SIGNATURE.fullmatch, archive.namelist()))
            if kind == "bundle":
                data = archives.member(archive, "base/manifest/AndroidManifest.xml")
                found = dict(_proto_attributes(data))
            else:
                data = archives.member(archive, "AndroidManifest.xml")
                found = dict(_binary_attributes(data))
                file.seek(archive.start_dir - len(_SIGNING_BLOCK))
                signed = signed or file.read(len(_SIGNING_BLOCK)) == _SIGNING_BLOCK
        billing = any(_BILLING.encode(encoding) in data for encoding in ("utf-8", "utf-16-le"))
        return Manifest(found["package"], int(found["versionCode"]), found.get("versionName", ""), signed, billing)
    except archives.DAMAGE as error:
        raise errors.refusal(403, f"The {LABELS[kind]} has no valid AndroidManifest.xml.") from error


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for shift, byte in enumerate(data[at : at + 10]):
        value |= (byte & 127) << 7 * shift
        if byte < 128:
            return value, at + shift + 1
    raise ValueError("a number does not end")


class _Message:
    """A protobuf message, by field number."""

    def __init__(self, data: bytes) -> None:
        self.numbers: dict[int, int] = {}
        self.parts: dict[int, list[bytes]] = {}
        at = 0
        while at < len(data):
            tag, at = _varint(data, at)
            if tag & 7 == 0:
                self.numbers[tag >> 3], at = _varint(data, at)
                continue
            length, at = _varint(data, at) if tag & 7 == 2 else ({1: 8, 5: 4}[tag & 7], at)
            self.parts.setdefault(tag >> 3, []).append(data[at : at + length])
            at += length

    def part(self, number: int) -> bytes:
        return self.parts.get(number, [b""])[-1]

    def inner(self, number: int) -> "_Message":
        return _Message(self.part(number))


def _proto_attributes(data: bytes) -> Iterator[tuple[str, str]]:
    for attribute in map(_Message, _Message(data).inner(1).parts[4]):
        item = attribute.inner(6)
        primitive = item.inner(7).numbers
        number = primitive.get(6, primitive.get(7))
        text = (attribute.part(3) or item.inner(2).part(1)).decode()
        name = _RESOURCES.get(attribute.numbers.get(5, 0)) or attribute.part(2).decode()
        yield name, text if number is None else str(number)


def _binary_attributes(data: bytes) -> Iterator[tuple[str, str]]:
    chunks: dict[int, bytes] = {}
    at = 8
    while _ELEMENT not in chunks:
        kind, _, size = struct.unpack_from("<HHI", data, at)
        chunks[kind] = data[at : at + size]
        at += max(size, 8)
    ids = dict(enumerate(each for (each,) in struct.iter_unpack("<I", chunks.get(_RESOURCE_MAP, b"")[8:])))
    start, step, count = struct.unpack_from("<3H", chunks[_ELEMENT], 24)
    for index in range(count):
        name, kind, value = struct.unpack_from("<4xI7xBI", chunks[_ELEMENT], 16 + start + index * step)
        text = _string(chunks[_POOL], value) if kind == 3 else str(value)
        yield _RESOURCES.get(ids.get(name, 0)) or _string(chunks[_POOL], name), text


def _string(pool: bytes, index: int) -> str:
    header, flags, start = struct.unpack_from("<2xH12xII", pool)
    at = start + struct.unpack_from("<I", pool, header + 4 * index)[0]
    if not flags & 0x100:
        (length,) = struct.unpack_from("<H", pool, at)
        return pool[at + 2 : at + 2 + 2 * length].decode("utf-16-le")
    # UTF-8 has two lengths, in characters and then in bytes, each of one or two bytes.
    for _ in range(2):
        length, at = (pool[at], at + 1) if pool[at] < 128 else ((pool[at] & 127) << 8 | pool[at + 1], at + 2)
    return pool[at : at + length].decode()
