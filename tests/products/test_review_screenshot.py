"""A product's review screenshot, which the App Store locks in, and an app that is ready to sell with one."""

import hashlib

import pytest

from products.apple_shelf import ALLOW, applied, complete, subscription, write
from support import binaries, media
from support.sandbox_apple import set_product_state
from support.world import APP

WHOLE_APP = """\
format: 1
include: [products/*.yaml]
apps:
  tide:
    apple: {bundle_id: com.example.tide}
    play: {package: com.example.tide}
    version: 2.10
    default_locale: en-US
    listing:
      from: [fastlane/metadata]
      defaults: {support_url: "https://example.com/help"}
      unmanaged: [promotional_text]
      locales:
        en-US:
          name: Tide
          subtitle: Tides and swell
          short_description: Tides, offline
          description: {file: text/en-US.txt}
          keywords: [tide, surf]
          release_notes: Faster charts
          screenshots:
            iphone-6.9: shots/en-US/iphone/*.png
            phone: shots/en-US/android/*.png
          play: {name: "Tide: surf forecast"}
        no: {name: Tide, description: Tidevann, short_description: Tidevann}
    products:
      pro.yearly:
        type: subscription
        group: Pro
        period: P1Y
        price: 39.99 USD
        prices: {IN: 999 INR}
        existing_subscribers: keep
        locales: {en-US: {name: Tide Pro, description: Every forecast}}
        review: {screenshot: shots/en-US/iphone/1.png}
        entitlements: [pro]
    revenuecat:
      offerings: {default: {packages: {$rc_annual: pro.yearly}}}
    releases:
      2.10:
        apple: {ipa: build/app.ipa, submit: true, phased: true}
        play: {track: production, bundle: build/app.aab, rollout: 20%}
rules:
  - name: tell-the-team
    on: apply.succeeded
    actions:
      - kind: file.out
        args: {path: applied.log, content: "{{ event.app }}\n", mode: append}
"""
TEXT = {"locales": {"en-US": {"name": "Tide Pro", "description": "Every forecast"}}}


def shows(world, name):
    checksum = hashlib.md5((world.folder / name).read_bytes()).hexdigest()
    return subscription(world)["screenshot"]["sourceFileChecksum"] == checksum


def test_a_whole_app_is_ready_to_sell_from_one_apply(world):
    folder = world.folder
    for name, text in {
        "storeplan.yaml": WHOLE_APP,
        "products/more.yaml": "{}",
        "text/en-US.txt": "Tides and swell, anywhere.",
        "fastlane/metadata/copyright.txt": "2027 Example",
    }.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    for number in (1, 2):
        media.png(folder / f"shots/en-US/iphone/{number}.png", seed=number)
        media.png(folder / f"shots/en-US/android/{number}.png", (1080, 1920), number)
    binaries.ipa(folder / "build/app.ipa", APP, "2.10", 7, uses_encryption=False)
    binaries.aab(folder / "build/app.aab", APP, 70, "2.10")
    # The version's submission alone is blocked, since the app has no privacy URL and no contact for the review.
    assert "0 failed, 0 skipped, 1 blocked" in world.apply("--allow", "price,publish,overwrite").expect(3).out
    assert (subscription(world)["state"], len(subscription(world)["prices"])) == ("READY_TO_SUBMIT", 175)
    assert shows(world, "shots/en-US/iphone/1.png")
    assert world.store.play_products(APP)["subscriptions"]["pro.yearly"]["basePlans"]["p1y"]["state"] == "ACTIVE"
    (package,) = world.store.revenuecat()["offerings"][0]["packages"]
    assert [each["store_identifier"] for each in package["products"]] == ["pro.yearly", "pro.yearly:p1y"]
    world.check_traffic()
    world.clone().apply("--allow", "price,publish").expect(3)
    assert world.store.writes() == []


@pytest.mark.parametrize("review", [{}, {"review": {"screenshot": False}}])
def test_no_screenshot_is_uploaded_that_was_not_declared(world, review):
    media.png(world.folder / "phone.png")
    listing = {"locales": {"en-US": {"screenshots": {"iphone-6.9": "phone.png"}}}}
    ran = applied(world, TEXT | review, listing=listing, version="2.0")
    assert subscription(world)["screenshot"] is None
    assert "A review also needs `review.screenshot`" in ran.out


@pytest.mark.parametrize(
    ("locks", "state", "replaced"),
    [
        ("submitted", None, True),
        ("ready", None, False),
        ("submitted", "REJECTED", False),
        ("submitted", "APPROVED", False),
    ],
)
def test_a_screenshot_that_is_locked_in_is_blocked_with_the_console_step(world, locks, state, replaced):
    world.store.configure(review_screenshot_locks=locks)
    applied(world, complete(world))
    if state:
        set_product_state(world.store, APP, "pro.yearly", state)
    media.png(world.folder / "paywall.png", (640, 920), "paywall")
    write(world, complete(world) | {"review": {"screenshot": "paywall.png"}})
    ran = world.apply(*ALLOW).expect(0 if replaced else 3)
    assert shows(world, "paywall.png" if replaced else "review.png")
    assert ("Review Information" in " ".join(ran.out.split())) != replaced
    if state == "APPROVED":
        assert world.store.writes() == []
