"""How slow, strict and odd the stores are, and what time they think it is."""

import math
import time
from collections import deque
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, get_args, get_origin

from storeplan_sandbox.wire import Json, SandboxError


@dataclass(frozen=True, slots=True)
class Settings:
    latency_ms: float = 0
    list_lag: float = 0
    # Turns on the stores' real limits. A limit that is set by name holds either way.
    quotas: bool = False
    apple_hourly_limit: int | None = None
    apple_minute_limit: int | None = None
    play_minute_limit: int | None = None
    play_daily_saves: int | None = None
    play_hourly_product_writes: int | None = None
    play_release_reads: int | None = None
    play_review_reads: int | None = None
    play_review_replies: int | None = None
    revenuecat_minute_limit: int | None = None
    x_post_limit: int | None = None
    max_concurrent_writes: int | None = None
    page_size: int | None = None
    upload_part_bytes: int = 5 * 2**20
    processing_seconds: float = 0
    play_bundle_seconds: float = 0
    # With a seed, latency is uneven, one request in a hundred fails, and there is one outage.
    bad_day_seed: int | None = None
    outage_seconds: float = 20
    checksum_delay_reads: int = 0
    complete_without_checksum_reads: int = 0
    clock_skew_seconds: float = 0
    play_review_holds: bool = False
    play_managed_publishing: bool = False
    play_reporting_enabled: bool = True
    play_vitals_stall_seconds: float = 0
    play_email_list_track: str = ""
    app_privacy_published: bool = True
    key_reads_library: bool = True
    # What a store has added since: a field in every object, and a new name for one value of each of these fields.
    unknown_fields: bool = False
    unknown_values: dict[str, str] = field(default_factory=dict)
    added_age_question: str = ""
    added_display_type: str = ""
    # Nobody has confirmed which way the real store goes on these three.
    copy_review_detail: bool = True
    copy_whats_new: bool = False
    create_twin_localization: bool = True
    # Live clients have reported the defaults of these on the App Store, and its spec suggests the opposite.
    twin_takes_create: bool = True
    old_versions: Literal["released", "replaced"] = "released"
    review_contact: Literal["stored", "each_request"] = "stored"
    upload_list_404_every: int = 5
    # Apple has been seen to do these both ways.
    absent_to_one: Literal["mixed", "404", "null"] = "mixed"
    paging_totals: bool = True
    failed_uploads_hold_slots: bool = True
    # Unconfirmed readings of Play's listings.
    play_put_clears: bool = True
    play_patch_needs_listing: bool = True
    play_repeated_image: Literal["copy", "same"] = "copy"
    play_single_image: Literal["replace", "add"] = "replace"
    play_takes_alpha: bool = False
    play_empty_list: Literal["object", "204"] = "object"
    # Reports about Apple's products contradict each other on these, or there are none.
    earliest_price_days: Literal[1, 2] = 2
    second_future_price: Literal["refuse", "overwrite"] = "refuse"
    first_price_by_post: Literal["fail", "accept"] = "fail"
    unset_app_availability: Literal["absent", "placeholder"] = "absent"
    dated_inline_prices: Literal["refuse", "add"] = "refuse"
    prices_need_availability: bool = True
    inline_intro_offers: Literal["add", "replace", "refuse", "ignore"] = "add"
    intro_offer_without_territory: Literal["refuse", "everywhere"] = "refuse"
    future_intro_offers: Literal["any", "one"] = "any"
    lists_inflight_version: bool = True
    second_custom_code: Literal["refuse", "extend"] = "refuse"
    review_screenshot_locks: Literal["submitted", "ready"] = "submitted"
    price_previews: bool = True
    new_product_has_version: bool = False
    new_version_inherits_locales: bool = False
    new_schedule_ids: bool = False
    unique_offer_code_names: bool = False
    unique_group_names: bool = False
    review_screenshot_one_size: bool = False
    rewrite_text: dict[str, str] = field(default_factory=dict)
    # Unconfirmed readings of Play's products and of RevenueCat.
    play_atomic_batches: bool = True
    play_batch_takes_any_dash: bool = True
    play_low_ceiling: Literal["none", "told", "hidden"] = "none"
    play_lists_legacy_products: bool = False
    play_products_need_billing: bool = True
    play_reader_converts_prices: bool = True
    play_reader_opens_edits: bool = True
    play_drops_omitted_regions: bool = False
    play_duplicate_create: Literal["409", "400", "overwrite"] = "409"
    play_durations: Literal["as_sent", "days", "weeks"] = "as_sent"
    play_omits_defaults: bool = True
    play_second_activation: Literal["harmless", "refuse"] = "harmless"
    revenuecat_attach: Literal["add", "replace", "once"] = "add"
    revenuecat_second_product: Literal["refuse", "accept"] = "refuse"
    revenuecat_clears_current: bool = True
    revenuecat_next_page: Literal["null", "absent", "absolute", "bare"] = "null"
    revenuecat_duplicates: Literal["none", "apps", "all"] = "none"
    revenuecat_unique_names: bool = False
    revenuecat_keeps_position: bool = False
    revenuecat_folds_types: bool = False
    revenuecat_one_time_only: bool = True
    revenuecat_null_positions: bool = True
    revenuecat_first_offering_is_current: bool = False
    # Unconfirmed readings of releases.
    play_omitted_rollout: Literal["halt", "drop", "keep"] = "halt"
    play_omitted_completed: Literal["keep", "drop"] = "keep"
    play_halts_completed: bool = True
    play_lowers_fraction: bool = False
    play_edits_show_unpublished: bool = True
    play_accepts_same_binary: bool = False
    play_replaces_symbols: bool = True
    play_vitals_by_hour: bool = True
    play_vitals_code_field: Literal["int64Value", "stringValue"] = "int64Value"
    play_refuses_groups_on: Literal["write", "commit"] = "write"
    used_build_number: Literal["refuse", "fail"] = "refuse"
    second_open_upload: Literal["accept", "refuse"] = "accept"
    build_operations: Literal["readable", "tagged", "once"] = "readable"
    build_checksums_readable: bool = True
    build_takes_checksum: bool = True
    demo_account_required_by_default: bool = False
    rejected_submission_takes_items: bool = False
    review_items_include_tests: bool = True
    withdraws_approved_version: bool = True
    internal_group_takes_links: bool = True
    signing_shows_expiry: bool = True
    cancels_approved_submission: bool = False
    group_version_alone: bool = True
    duplicate_tester: Literal["refuse", "link"] = "refuse"
    distribution_certificate_limit: int = 3
    device_limit: int = 100
    capabilities_invalidate_profiles: bool = True
    expired_profiles_turn_invalid: bool = True
    profiles_end_with_certificates: bool = True
    # Apple Ads: the account's currency, then unconfirmed readings.
    ads_currency: str = "USD"
    ads_minute_limit: int | None = None
    ads_token_seconds: int = 3600
    ads_bad_secret_status: Literal[400, 401] = 400
    ads_page_limit: int = 1000
    ads_bulk_limit: int = 1000
    ads_failed_bulk_status: Literal[200, 400] = 200
    ads_errors_in_200: bool = False
    ads_budget_floor: bool = True
    ads_bid_needs_strategy: bool = False
    ads_automatic_keyword_bid: Literal["refuse", "ignore"] = "refuse"
    ads_shows_inherited_bid: bool = False
    ads_allows_duplicates: bool = False
    ads_amounts: Literal["trimmed", "padded"] = "trimmed"
    # Unconfirmed readings of pages, tests, events, an app's services and customers' reviews.
    unique_page_names: bool = False
    new_page_visible: bool = True
    new_page_version_copies: bool = True
    new_page_needs_primary_locale: bool = False
    page_needs_screenshots: bool = True
    page_keywords: Literal["approved", "any"] = "approved"
    approved_page_takes_keywords: bool = False
    test_starts: Literal["when_told", "queued", "on_approval"] = "when_told"
    stopped_test_restarts: bool = False
    one_unstarted_test: bool = False
    treatment_copies_media: bool = False
    event_schedules_on_create: Literal["accept", "ignore", "refuse"] = "accept"
    event_starts_in_past: bool = False
    strict_event_schedules: bool = True
    event_slot_takes_both: bool = True
    event_archive_days: int = 30
    second_event_asset: Literal["refuse", "accept"] = "refuse"
    released_pre_order_stays_enabled: bool = False
    second_accessibility_draft: Literal["refuse", "accept"] = "refuse"
    unique_webhooks: bool = False
    second_analytics_request: Literal["refuse", "accept"] = "refuse"
    stopped_analytics_blocks: bool = False
    second_review_response: Literal["overwrite", "refuse"] = "overwrite"
    response_publish_seconds: float = 86400
    pending_response_visible: bool = True
    play_reaches_old_reviews: bool = True
    x_field_names: Literal["post", "tweet"] = "post"
    # What differs from one chat or account to the next.
    telegram_moved_chats: dict[str, str] = field(default_factory=dict)
    x_allows_edits: bool = True
    x_allows_reads: bool = True
    x_refuses_duplicates: bool = True

    def changed(self, changes: Json) -> "Settings":
        kinds = {setting.name: setting.type for setting in fields(self)}
        for name, value in changes.items():
            if name not in kinds:
                raise SandboxError(f"There is no setting {name!r}. The settings are: {', '.join(kinds)}.")
            if not _fits(name, kinds[name], value):
                raise SandboxError(f"{value!r} is not a valid value for {name}.")
        return replace(self, **changes)

    def limit(self, chosen: int | None, real: int) -> int | None:
        return real if chosen is None and self.quotas else chosen

    def rewritten(self, text: str) -> str:
        for old, new in self.rewrite_text.items():
            text = text.replace(old, new)
        return text


def _fits(name: str, kind: Any, value: Any) -> bool:
    if get_origin(kind) is Literal:
        return value in get_args(kind)
    if kind == dict[str, str]:
        return isinstance(value, dict) and all(isinstance(text, str) for text in value.values())
    if kind is str:
        return isinstance(value, str)
    if kind is bool or isinstance(value, bool):
        return kind is bool and isinstance(value, bool)
    if not isinstance(value, int | float if kind is float else kind):
        return False
    least = {"clock_skew_seconds": -(10**9), "page_size": 1, "upload_part_bytes": 1}.get(name, 0)
    return value is None or least <= value < math.inf


@dataclass(slots=True)
class Conditions:
    """What all services share."""

    settings: Settings
    advanced: float = 0
    stopped_at: int | None = None  # The machine's time from which only `advanced` moves the clock.

    def now(self) -> float:
        """The clock for lag, processing, quotas and expiry, which a user can move."""
        return (self.stopped_at or time.time()) + self.advanced

    def wall(self) -> float:
        """The clock for tokens. It ignores moves, or one would lock every client out."""
        return time.time() + self.settings.clock_skew_seconds


class Window:
    """A rolling count of events, for quotas."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._times: deque[float] = deque()

    def used(self, now: float) -> int:
        while self._times and self._times[0] <= now - self._seconds:
            self._times.popleft()
        return len(self._times)

    def full(self, now: float, limit: int | None) -> bool:
        return limit is not None and self.used(now) >= limit

    def frees_in(self, now: float) -> float:
        """Seconds until the oldest event drops out."""
        return self._seconds - (now - self._times[0] if self.used(now) else 0)

    def add(self, now: float, limit: int | None) -> None:
        """Events count only while there is a limit, so one that is set later starts from nothing."""
        if limit is not None:
            self._times.append(now)
