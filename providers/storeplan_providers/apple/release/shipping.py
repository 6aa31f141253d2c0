"""Which build a release means, for the flows and rules that are tied to it."""

from storeplan.api import Build, Want
from storeplan_providers.apple.release.builds import build_for, sibling
from storeplan_providers.apple.view import AppleView


async def build_of(view: AppleView, want: Want) -> Build | None:
    """None for a want that belongs to no build, such as a submission of products alone."""
    if "version" not in want.key or (address := sibling(view, want, "build")) not in view.wants:
        return None
    build, version = await build_for(view, want), want.key["version"]
    return Build(address, version, want.key["platform"], version, build.number or "", shipped=build.arrived)
