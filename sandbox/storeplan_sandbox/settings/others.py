"""Readings of what nobody has confirmed about RevenueCat, Apple Ads and X."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class RevenueCatReadings:
    """A project's apps, products, offerings and packages."""

    revenuecat_next_page: Literal["null", "absent", "absolute", "bare"] = "null"
    revenuecat_duplicates: Literal["none", "apps", "all"] = "none"
    revenuecat_unique_names: bool = False

    # Products
    revenuecat_folds_types: bool = False
    revenuecat_one_time_only: bool = True

    # Offerings
    revenuecat_clears_current: bool = True
    revenuecat_first_offering_is_current: bool = False

    # Packages
    revenuecat_attach: Literal["add", "replace", "once"] = "add"
    revenuecat_second_product: Literal["refuse", "accept"] = "refuse"
    revenuecat_keeps_position: bool = False
    revenuecat_null_positions: bool = True


@dataclass(frozen=True)
class AdsReadings:
    """Campaigns, ad groups and keywords."""

    # Sign-in
    ads_token_seconds: int = 3600
    ads_bad_secret_status: Literal[400, 401] = 400

    # Pages, bulk calls and errors
    ads_page_limit: int = 1000
    ads_bulk_limit: int = 1000
    ads_failed_bulk_status: Literal[200, 400] = 200
    ads_errors_in_200: bool = False
    ads_allows_duplicates: bool = False

    # Bids and budgets
    ads_budget_floor: bool = True
    ads_bid_needs_strategy: bool = False
    ads_automatic_keyword_bid: Literal["refuse", "ignore"] = "refuse"
    ads_shows_inherited_bid: bool = False
    ads_amounts: Literal["trimmed", "padded"] = "trimmed"


@dataclass(frozen=True)
class XReadings:
    """Whether the names of fields say "post" or "tweet"."""

    x_field_names: Literal["post", "tweet"] = "post"
