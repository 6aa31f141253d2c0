"""Handles on builds, reviews, signing and rollouts in a sandbox.

The descriptions are the truth, regardless of lag. Opaque ids are under `id` only, and what depends on the clock or
on a key is under `volatile`.
"""

from support.sandbox import ControlError, Json, Sandbox


def apple_releases(store: Sandbox, bundle_id: str) -> Json:
    """Attributes have Apple's names. Versions and submissions are oldest first, and other lists are sorted.

    uploads:      cfBundleShortVersionString, cfBundleVersion, platform, state, md5, errors
    builds:       platform, version, build, processingState, expired, usesNonExemptEncryption, internalBuildState,
                  externalBuildState, betaReviewState, autoNotifyEnabled, whatsNew (by locale), groups
    versions:     platform, versionString, state, build, releaseType, earliestReleaseDate, phasedRelease
    submissions:  platform, state, items (type, name, state)
    groups:       with builds, as "1.1 (7)", and testers
    counts:       uploads, submissions, beta_submissions, beta_notifications, release_requests, invitations
    Also testers, invitations (mails by address), betaLocalizations and betaReviewDetail.
    """
    return store._tell("apple_releases", bundle_id=bundle_id)


def apple_signing(store: Sandbox) -> Json:
    """bundleIds (with capabilities), devices, certificates, profiles and revoked. Every app has its bundle id."""
    return store._tell("apple_signing")


def apple_review(store: Sandbox, bundle_id: str, verdict: str, platform: str | None = None) -> None:
    """start, approve or reject, for every submission that is with Apple. A rejection hits every item."""
    if not store._tell("apple_review", bundle_id=bundle_id, verdict=verdict, platform=platform):
        raise ControlError(f"{bundle_id} has no submission in review.")


def beta_review(store: Sandbox, bundle_id: str, verdict: str) -> None:
    """start, approve or reject, for every build in beta review."""
    store._tell("beta_review", bundle_id=bundle_id, verdict=verdict)


def join_by_link(store: Sandbox, bundle_id: str, email: str) -> None:
    """One of the app's testers now counts as having come by a public link."""
    store._tell("join_by_link", bundle_id=bundle_id, email=email)


def add_build(
    store: Sandbox,
    bundle_id: str,
    version: str,
    build: str | int,
    platform: str = "IOS",
    uses_encryption: bool | None = None,
) -> None:
    """A valid build that another tool uploaded. It has no record among the build uploads."""
    numbers = {"version": version, "build": str(build), "platform": platform}
    store._tell("add_build", bundle_id=bundle_id, uses_encryption=uses_encryption, **numbers)


def play_releases(store: Sandbox, package: str) -> Json:
    """What is committed.

    tracks:     by name, a list of Play's releases, each with its lifecycle `state`, such as IN_REVIEW
    served:     by track, the releases that have passed review and publishing, halted ones included
    artifacts:  versionCode, kind, versionName, sha1, sha256, symbols (type to SHA-256)
    counts:     uploads, symbol_uploads, data_safety_posts; refused and discarded ones count too
    Also draft_app, testers, shared, data_safety (the CSV), review, unsent_changes and reviews_cancelled.
    """
    return store._tell("play_releases", package=package)


def play_review(store: Sandbox, package: str, verdict: str) -> None:
    """approve, reject, submit (send held changes from the console) or publish (under `play_managed_publishing`)."""
    store._tell("play_review", package=package, verdict=verdict)


def play_console_release(store: Sandbox, package: str, track: str, releases: list[Json]) -> None:
    """The track holds exactly these releases, published. Unknown version codes get a bundle, and open edits end."""
    store._tell("play_console_release", package=package, track=track, releases=releases)


def play_vitals(store: Sandbox, package: str, version_code: int, **figures: float) -> None:
    """`crash_rate` and `anr_rate` are fractions. With `users`, they hold for all time, or for the last `hours`."""
    store._tell("play_vitals", package=package, version_code=version_code, **figures)
