"""Small builds in the real container formats. The same arguments give the same bytes, and `seed` changes them.

`padding` adds that many bytes that do not compress, written in constant memory. Signatures are placeholders.
"""

import hashlib
import plistlib
import random
import struct
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from xml.sax.saxutils import quoteattr

ANDROID = "http://schemas.android.com/apk/res/android"
VERSION_CODE, VERSION_NAME = 0x0101021B, 0x0101021C
SDKS = {"IOS": "iPhoneOS", "TV_OS": "AppleTVOS", "VISION_OS": "XROS"}


def ipa(
    path: Path,
    bundle_id: str,
    version: str,
    build: str | int,
    seed: int = 0,
    padding: int = 0,
    *,
    uses_encryption: bool | None = None,
    platform: str = "IOS",
    xml: bool = False,
) -> Path:
    """`uses_encryption` answers export compliance in Info.plist. A framework's own Info.plist comes first."""
    info = {
        "CFBundleIdentifier": bundle_id,
        "CFBundleShortVersionString": version,
        "CFBundleVersion": str(build),
        "CFBundleExecutable": "App",
        "CFBundlePackageType": "APPL",
        "CFBundleSupportedPlatforms": [SDKS[platform]],
        "DTPlatformName": SDKS[platform].lower(),
        "MinimumOSVersion": "17.0",
    }
    framework = info | {"CFBundleIdentifier": "org.example.kit", "CFBundleVersion": "9999"}
    if uses_encryption is not None:
        info["ITSAppUsesNonExemptEncryption"] = uses_encryption
    form = plistlib.FMT_XML if xml else plistlib.FMT_BINARY
    files = {
        "Payload/App.app/Frameworks/Kit.framework/Info.plist": plistlib.dumps(framework, fmt=form),
        "Payload/App.app/Info.plist": plistlib.dumps(info, fmt=form),
    }
    return _zip(path, files, "Payload/App.app/App", seed, padding)


def pkg(path: Path, bundle_id: str, version: str, build: str | int, seed: int = 0, padding: int = 0) -> Path:
    """A product archive as `productbuild` lays it out: a xar with a Distribution and one component."""
    name, short = quoteattr(bundle_id), quoteattr(version)
    bundle = (
        f'<bundle CFBundleShortVersionString={short} CFBundleVersion={quoteattr(str(build))} id={name} path="App.app"/>'
    )
    distribution = (
        '<?xml version="1.0" encoding="utf-8"?>\n<installer-gui-script minSpecVersion="2">'
        f"<pkg-ref id={name}><bundle-version>{bundle}</bundle-version></pkg-ref>"
        f"<product id={name} version={short}/></installer-gui-script>"
    ).encode()
    info = f'<pkg-info format-version="2" identifier={name} version={short}>{bundle}</pkg-info>'.encode()
    packed = [zlib.compress(distribution), zlib.compress(info)]
    payload = hashlib.sha1()
    for block in _filler(seed, padding):
        payload.update(block)

    def entry(number: int, title: str, length: int, size: int, style: str, archived: str, extracted: str) -> str:
        # The heap opens with the 20 bytes of the table's checksum.
        offset = 20 + sum(map(len, packed[:number]))
        return (
            f'<file id="{number + 1}"><name>{title}</name><type>file</type><data><length>{length}</length>'
            f'<offset>{offset}</offset><size>{size}</size><encoding style="application/{style}"/>'
            f'<archived-checksum style="sha1">{archived}</archived-checksum>'
            f'<extracted-checksum style="sha1">{extracted}</extracted-checksum></data></file>'
        )

    def text(number: int, title: str, plain: bytes) -> str:
        sums = (hashlib.sha1(data).hexdigest() for data in (packed[number], plain))
        return entry(number, title, len(packed[number]), len(plain), "x-gzip", *sums)

    size, digest = 32 + padding, payload.hexdigest()
    table = (
        '<?xml version="1.0" encoding="UTF-8"?>\n<xar><toc>'
        '<checksum style="sha1"><offset>0</offset><size>20</size></checksum>'
        f'{text(0, "Distribution", distribution)}<file id="4"><name>{bundle_id}.pkg</name><type>directory</type>'
        f"{text(1, 'PackageInfo', info)}{entry(2, 'Payload', size, size, 'octet-stream', digest, digest)}"
        "</file></toc></xar>"
    ).encode()
    small = zlib.compress(table)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.write(struct.pack(">4sHHQQI", b"xar!", 28, 1, len(small), len(table), 1))
        file.writelines([small, hashlib.sha1(small).digest(), *packed])
        file.writelines(_filler(seed, padding))
    return path


def aab(
    path: Path,
    package: str,
    version_code: int,
    version_name: str,
    seed: int = 0,
    padding: int = 0,
    *,
    signed: bool = True,
    billing: bool = False,
) -> Path:
    def attribute(name: str, value: str, resource: int, compiled: bytes = b"") -> bytes:
        return _field(4, _field(1, ANDROID) + _field(2, name) + _field(3, value) + _field(5, resource) + compiled)

    element = (
        _field(1, _field(1, "android") + _field(2, ANDROID))
        + _field(3, "manifest")
        + attribute("versionCode", str(version_code), VERSION_CODE, _field(6, _field(7, _field(6, version_code))))
        + attribute("versionName", version_name, VERSION_NAME)
        + _field(4, _field(2, "package") + _field(3, package))
        + _field(5, _field(1, _field(3, "application")))
    )
    if billing:
        permission = attribute("name", "com.android.vending.BILLING", 0x01010003)
        element += _field(5, _field(1, _field(3, "uses-permission") + permission))
    files = {"BundleConfig.pb": _field(1, _field(2, "1.17.2")), "base/manifest/AndroidManifest.xml": _field(1, element)}
    return _zip(path, files | _signature(signed), "base/assets/data.bin", seed, padding)


def apk(
    path: Path,
    package: str,
    version_code: int,
    version_name: str,
    seed: int = 0,
    padding: int = 0,
    *,
    signed: bool = True,
) -> Path:
    # The names with a resource id come first, in the order of the resource map.
    strings = ["versionCode", "versionName", "android", ANDROID, "manifest", "package", package, version_name]
    encoded = [text.encode("utf-16-le") for text in strings]
    entries = [struct.pack("<H", len(data) // 2) + data + b"\0\0" for data in encoded]
    offsets = b"".join(struct.pack("<I", sum(map(len, entries[:index]))) for index in range(len(entries)))
    pool = offsets + b"".join(entries)
    pool += bytes(-len(pool) % 4)

    def chunk(kind: int, header: bytes, body: bytes) -> bytes:
        return struct.pack("<HHI", kind, 8 + len(header), 8 + len(header) + len(body)) + header + body

    def node(kind: int, body: bytes) -> bytes:
        return chunk(kind, struct.pack("<Ii", 1, -1), body)

    # Namespace, name, raw text, then the typed value: 0x10 is a number and 3 a string.
    attributes = [(3, 0, -1, 8, 0x10, version_code), (3, 1, 7, 8, 3, 7), (-1, 5, 6, 8, 3, 6)]
    opening = struct.pack("<iI6H", -1, 4, 20, 20, len(attributes), 0, 0, 0)
    manifest = (
        chunk(0x001, struct.pack("<5I", len(strings), 0, 0, 28 + len(offsets), 0), pool)
        + chunk(0x180, b"", struct.pack("<2I", VERSION_CODE, VERSION_NAME))
        + node(0x100, struct.pack("<2I", 2, 3))
        + node(0x102, opening + b"".join(struct.pack("<iIiHxBI", *each) for each in attributes))
        + node(0x103, struct.pack("<iI", -1, 4))
        + node(0x101, struct.pack("<2I", 2, 3))
    )
    files = {"AndroidManifest.xml": chunk(0x003, b"", manifest)}
    return _zip(path, files | _signature(signed), "assets/data.bin", seed, padding)


def _signature(signed: bool) -> dict[str, bytes]:
    names = ("MANIFEST.MF", "UPLOAD.SF", "UPLOAD.RSA") if signed else ()
    return {f"META-INF/{name}": b"placeholder\n" for name in names}


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _field(number: int, value: int | str | bytes) -> bytes:
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value)
    data = value.encode() if isinstance(value, str) else value
    return _varint(number << 3 | 2) + _varint(len(data)) + data


def _filler(seed: int, padding: int) -> Iterator[bytes]:
    source = random.Random(seed)
    yield source.randbytes(32)
    block = source.randbytes(min(padding, 2**20))
    for offset in range(0, padding, 2**20):
        # No two blocks are alike, so one that lands in another's place changes the hash.
        yield (source.randbytes(16) + block[16:])[: padding - offset]


def _zip(path: Path, files: Mapping[str, bytes], bulk: str, seed: int, padding: int) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
        with archive.open(zipfile.ZipInfo(bulk), "w", force_zip64=padding > 2**31 - 2**10) as file:
            for block in _filler(seed, padding):
                file.write(block)
    return path
