"""What a build machine needs in order to sign an app: its certificates with their keys, and its profiles."""

import base64
import json
from dataclasses import replace

from storeplan.api import Block, Fault, Forbidden, Target, Want
from storeplan_providers.apple import jsonapi
from storeplan_providers.apple.signing.certificates import choose
from storeplan_providers.apple.signing.options import CertificateOptions, ProfileOptions
from storeplan_providers.apple.signing.profiles import best_profile, recipe_for
from storeplan_providers.apple.signing.vocabulary import VALID
from storeplan_providers.apple.view import AppleView

INDEX = "profiles.json"
_APPLY = "Run `storeplan apply` first."


def has_signing(target: Target) -> bool:
    return any(want.kind == "apple.certificate" for want in target.wants)


async def signing_files(view: AppleView, password: str) -> dict[str, bytes]:
    """The files, by name. Raises `Forbidden` if any is missing. One that is due for renewal still counts."""
    files, index = {}, []
    for want in view.wants.values():
        if want.kind == "apple.certificate":
            files[f"{want.key['type']}.p12"] = await _p12(view, want, password)
    for want in view.wants.values():
        if want.kind == "apple.profile":
            row = await _profile(view, want)
            suffix = "provisionprofile" if want.key["family"] == "macos" else "mobileprovision"
            name = ".".join((*want.key.values(), suffix))
            files[name] = base64.b64decode(row["profileContent"])
            index.append({"file": name, **want.key, "name": row["name"], "uuid": row["uuid"]})
    return files | {INDEX: (json.dumps(index, indent=2) + "\n").encode()}


async def _p12(view: AppleView, want: Want, password: str) -> bytes:
    choice, type = await choose(view, want), want.key["type"]
    if choice.block or not choice.usable:
        raise Forbidden(choice.block or Block(f"The team has no {type} certificate yet.", _APPLY))
    if not choice.key:
        pinned = want.options_as(CertificateOptions)["serial"]
        reason = f"The private key of the {type} certificate {pinned} is not on this machine."
        raise Forbidden(Block(reason, "Supply it with `key: {env: NAME}`."))
    return choice.key.p12(choice.usable[0], password)


async def _profile(view: AppleView, want: Want) -> jsonapi.Row:
    recipe = await recipe_for(view, want)
    missing = {
        address: why for address, why in recipe.missing.items() if view.wants[address].kind != "apple.certificate"
    }
    # With no days to spare, a profile counts as valid until it expires.
    today = want.with_options(ProfileOptions(devices=want.options_as(ProfileOptions)["devices"], renew_days=0))
    row, condition = await best_profile(view, today, replace(recipe, missing=missing))
    if not row or condition != VALID:
        raise Forbidden(Block(f"{want.address} cannot be used: {condition or 'it does not exist yet'}.", _APPLY))
    if whole := await jsonapi.fetch(view.reader, row.path):
        return whole
    raise Fault(f"The profile “{row['name']}” has just been deleted. {_APPLY}")
