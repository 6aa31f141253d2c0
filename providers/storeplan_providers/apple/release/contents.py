"""What one submission would send to App Review, which open submission it would use, and what stands in its way."""

from collections.abc import Sequence
from dataclasses import dataclass

from storeplan.api import UNKNOWN, Block, Once, Reviewed, Want, together
from storeplan_providers.apple.release import reviews
from storeplan_providers.apple.release.builds import build_for
from storeplan_providers.apple.release.options import SubmissionOptions
from storeplan_providers.apple.release.readiness import lacking
from storeplan_providers.apple.release.reviews import Submission
from storeplan_providers.apple.release.terms import own_row, settled
from storeplan_providers.apple.review_items import ItemSort, ReviewItem, Submittable
from storeplan_providers.apple.states import (
    SUBMISSION_CANCELING,
    SUBMISSION_DRAFT,
    SUBMISSION_REJECTED,
    UNSENT,
    WITH_REVIEW,
)
from storeplan_providers.apple.versions import version_for
from storeplan_providers.apple.view import AppleView


@dataclass(frozen=True)
class SubmissionContents:
    version: ReviewItem | None = None
    others: Sequence[ReviewItem] = ()  # Products, pages and so on.
    reused: Submission | None = None  # The open submission that they go into. With none, a new one is started.
    foreign: Sequence[str] = ()  # The labels of what someone else has put into `reused`. That is sent too.
    left_out: Sequence[ReviewItem] = ()  # These are due, but another submission holds them.
    block: Block | None = None

    @property
    def items(self) -> list[ReviewItem]:
        return [self.version, *self.others] if self.version else [*self.others]

    @property
    def labels(self) -> list[str]:
        return [*(each.label for each in self.items), *self.foreign]


async def is_due(view: AppleView, want: Want) -> bool:
    """Whether a release's version is yet to go to review, or has come back from it."""
    version = await version_for(view, want)
    if settled(version, want):
        return False
    row = own_row(version)
    if row is None or row["appVersionState"] in UNSENT:
        return True
    open_ones = await reviews.open_submissions(view, want.key["platform"])
    return any(each.state == SUBMISSION_REJECTED and each.entry(row) for each in open_ones)


async def contents_of(view: AppleView, want: Want) -> SubmissionContents:
    others = await _other_items(view, want)
    version = await _version_item(view, want) if "version" in want.key else None
    if not version and not others:
        return SubmissionContents()
    open_ones = await reviews.open_submissions(view, want.key["platform"])
    reused = _to_reuse(open_ones, version, others)
    left_out = [item for item in others if any(each.entry(item.target) for each in open_ones if each is not reused)]
    others = [item for item in others if item not in left_out]
    items = [version, *others] if version else others
    foreign = await _foreign_labels(view, reused, items)
    block = _in_the_way(open_ones, items, with_version=version is not None) or _closed_to(reused, items, want.address)
    return SubmissionContents(version, others, reused, foreign, left_out, block)


def addresses_of(view: AppleView, submission: Want, reviewed: Reviewed) -> tuple[str, ...]:
    """The wants that are reviewed in this way, and are for the whole app or for the submission's platform."""
    platform = submission.key["platform"]
    return tuple(
        want.address
        for want in view.target.wants
        if view.kinds[want.kind].how_reviewed(want) is reviewed and want.key.get("platform", platform) == platform
    )


async def _version_item(view: AppleView, want: Want) -> ReviewItem:
    version, build = await version_for(view, want), await build_for(view, want)
    row = own_row(version)
    lacks = await lacking(view, want, version)
    if not build.answered:
        lacks.append("`non_exempt_encryption`")
    label = f"version {version.name} (build {build.number or UNKNOWN})"
    state = row["appVersionState"] if row else None
    return ReviewItem(label, row, state, addresses_of(view, want, Reviewed.WITH_VERSION), tuple(lacks))


async def _other_items(view: AppleView, want: Want) -> list[ReviewItem]:
    declared = _declared_by_sort(view)
    items = []
    for sort in await _sorts_taken_by(view, want):
        items += await sort.find_due(view, declared[sort])
    return [item for item in items if item.platform in (None, want.key["platform"])]


def _declared_by_sort(view: AppleView) -> dict[ItemSort, list[Want]]:
    declared: dict[ItemSort, list[Want]] = {}
    for want in view.target.wants:
        kind = view.kinds[want.kind]
        if isinstance(kind, Submittable):
            declared.setdefault(kind.submitted_as, []).append(want)
    return declared


async def _sorts_taken_by(view: AppleView, want: Want) -> list[ItemSort]:
    """Which of `products`, `pages` and so on go with this submission, and not with another of the same run.

    Most of them belong to no platform, and must be sent only once. Each goes with the first version that is due and
    asks for it, or else with the submission that has no version.
    """

    async def assign() -> dict[tuple[ItemSort, str], str]:
        sorts = {sort.name: sort for sort in _declared_by_sort(view)}
        submissions = [each for each in view.target.wants if each.kind == want.kind]
        with_version = [each for each in submissions if "version" in each.key and await is_due(view, each)]
        without_version = [each for each in submissions if "version" not in each.key]
        takers = {}
        for submission in reversed([*with_version, *without_version]):  # So that the first has the last word.
            for name in submission.options_as(SubmissionOptions)["with"]:
                if sort := sorts.get(name):
                    platform = submission.key["platform"] if sort.per_platform else ""
                    takers[sort, platform] = submission.address
        return takers

    takers = await view.kept("which submission takes what", lambda: Once(assign)).get()
    return [sort for (sort, _), address in takers.items() if address == want.address]


def _to_reuse(
    open_ones: Sequence[Submission], version: ReviewItem | None, others: Sequence[ReviewItem]
) -> Submission | None:
    """The unsent submission that already holds what is to be sent, or else a rejected one, or else a draft."""
    unsent = [each for each in open_ones if each.state in (SUBMISSION_REJECTED, SUBMISSION_DRAFT)]
    if version:
        # A version has a place in the queue of its own, and cannot join products that were rejected without it.
        usable = [each for each in unsent if each.state == SUBMISSION_DRAFT or each.version]
    else:
        usable = [each for each in unsent if not each.version]
    items = [version] if version else others
    holding = [each for each in usable if any(each.entry(item.target) for item in items)]
    rejected = [each for each in usable if each.state == SUBMISSION_REJECTED]
    return next(iter(holding or rejected or usable), None)


async def _foreign_labels(view: AppleView, reused: Submission | None, items: Sequence[ReviewItem]) -> list[str]:
    if reused is None:
        return []
    ours = {item.target.id for item in items if item.target}
    return await together(each.label(view) for each in reused.entries if not (each.target and each.target.id in ours))


def _closed_to(reused: Submission | None, items: Sequence[ReviewItem], address: str) -> Block | None:
    """A rejected submission can be sent again, but Apple lets nothing join it."""
    if reused is None or reused.state != SUBMISSION_REJECTED:
        return None
    if not (new := [item.label for item in items if not reused.entry(item.target)]):
        return None
    return Block(
        f"The submission that App Review rejected takes no new items, so {', '.join(new)} cannot join it.",
        f"To send everything together, run `storeplan withdraw`, and then apply with `--resend {address}`. "
        "`storeplan resubmit` sends only what it holds.",
    )


def _in_the_way(open_ones: Sequence[Submission], items: Sequence[ReviewItem], with_version: bool) -> Block | None:
    if any(each.state == SUBMISSION_CANCELING for each in open_ones):
        reason = "Apple is still cancelling the last submission."
        return Block(reason, "Apply again shortly.", waiting_helps=True, soon=True)
    if with_version:
        return None
    if first := [each for each in items if each.needs_version]:
        rule = "Until the app is released, everything" if first[-1].on_its_own else "The first product of its kind"
        reason = f"{rule} is reviewed with a version, so {', '.join(each.label for each in first)} cannot go alone."
        return Block(reason, "Add a release with `submit: true`.")
    if any(each.state in WITH_REVIEW and not each.version for each in open_ones):
        reason = "Apple reviews one submission without a version at a time."
        return Block(reason, "Wait for that review to end.", waiting_helps=True)
    return None
