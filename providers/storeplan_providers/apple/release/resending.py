"""When something that came back from App Review may be sent again.

An apply never sends the same thing twice. Each function here gives the engine a `Repeat`: a block, with the addresses
at which a change in the same run lifts it.

    What came back                       Goes again with
    a rejected version                   a new build, or a change to anything that is reviewed with the version
    a withdrawn version                  a new build
    a rejected product                   a change to a rejected product, or a version that has a new build or goes again
    a withdrawn product                  any version
    a page, test or event, either way    a change to itself

`storeplan resubmit` and `--resend` send any of them unchanged.
"""

from collections.abc import Sequence

from storeplan.api import Block, Repeat, Want
from storeplan_providers.apple.release import reviews
from storeplan_providers.apple.release.builds import build_for, sibling, uploaded_after
from storeplan_providers.apple.release.contents import SubmissionContents
from storeplan_providers.apple.review_items import ReviewItem
from storeplan_providers.apple.states import EDITABLE, REJECTIONS, WITHDRAWN
from storeplan_providers.apple.view import AppleView


async def repeat_of(view: AppleView, want: Want, contents: SubmissionContents) -> Repeat | None:
    products = [each for each in contents.others if not each.on_its_own]
    repeat = _of_products(products, with_version=contents.version is not None)
    if contents.version:
        repeat = await _of_version(view, want, contents.version, contents.reused, repeat)
    for item in reversed([each for each in contents.others if each.on_its_own]):
        if item.state in REJECTIONS:
            repeat = _rejected([item])._replace(also=repeat)
        elif item.state == WITHDRAWN:
            repeat = Repeat(_withdrawn([item]), item.addresses, also=repeat)
    return repeat


def _of_products(products: Sequence[ReviewItem], with_version: bool) -> Repeat | None:
    if rejected := [each for each in products if each.state in REJECTIONS]:
        return _rejected(rejected)
    withdrawn = [each for each in products if each.state == WITHDRAWN]
    if withdrawn and not with_version:
        return Repeat(_withdrawn(withdrawn), ())
    return None


async def _of_version(
    view: AppleView, want: Want, version: ReviewItem, reused: reviews.Submission | None, of_products: Repeat | None
) -> Repeat | None:
    """The version decides for the products too, if it has a new build or has itself come back."""
    if not version.target or version.state not in EDITABLE:
        return of_products
    platform, build = want.key["platform"], await build_for(view, want)
    sent = await reviews.last_sent(view, platform, version.target)
    since = sent or await reviews.last_sent(view, platform)
    if build.row is None or uploaded_after(build.row, since):
        return None  # No reviewer has seen this build.
    in_submission = reused.entry(version.target) if reused else None
    if version.state in REJECTIONS or (in_submission and in_submission.rejected):
        return _rejected([version])
    # An edit may put a withdrawn version back into preparation, so its state alone does not tell.
    if version.state == WITHDRAWN or (sent and not in_submission):
        return Repeat(_withdrawn([version]), (sibling(view, want, "attach"),))
    return of_products


def _rejected(items: Sequence[ReviewItem]) -> Repeat:
    reason = f"App Review rejected {', '.join(each.label for each in items)}, and this apply changes nothing in it."
    build = "" if items[0].on_its_own else " or with a new build"
    way_out = f"Correct it in the manifest{build}, or send it as it is with `storeplan resubmit`."
    return Repeat(Block(reason, way_out), tuple(address for each in items for address in each.addresses))


def _withdrawn(items: Sequence[ReviewItem]) -> Block:
    labels = ", ".join(each.label for each in items)
    return Block(f"Someone withdrew {labels} from review.", "Send it again with `storeplan resubmit`.")
