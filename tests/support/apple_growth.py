"""A page, a test, an event and a webhook as bare requests to a sandbox, each complete enough for review."""

from datetime import timedelta

from support import clock
from support.apple_desk import URL
from support.apple_shop import new


def page(desk, screenshot):
    """The page, its version and its localization. The screenshot is 640 by 960."""
    texts = [new("appCustomProductPageLocalizations", locale="en-US", promotionalText="Waves")]
    first = new("appCustomProductPageVersions", deepLink="tide://surf", appCustomProductPageLocalizations=texts)
    row = desk.create("appCustomProductPages", app=desk.app, name="Surf", appCustomProductPageVersions=[first])
    (version,) = desk.data(row, "/appCustomProductPageVersions")
    (text,) = desk.data(version, "/appCustomProductPageLocalizations")
    desk.apple.upload(desk.apple.create("appScreenshotSets", text, screenshotDisplayType="APP_IPHONE_35"), screenshot)
    return row, version, text


def experiment(desk, name):
    test = desk.create("appStoreVersionExperiments", app=desk.app, name=name, platform="IOS", trafficProportion=50)
    fields = {"appStoreVersionExperimentV2": test, "name": "Blue", "appIconName": "Blue"}
    treatment = desk.create("appStoreVersionExperimentTreatments", **fields)
    text = desk.apple.create("appStoreVersionExperimentTreatmentLocalizations", treatment, locale="en-US")
    desk.apple.upload(desk.apple.create("appPreviewSets", text, previewType="IPHONE_67"), b"video")
    return test


def schedule(publish=1, start=2, end=3):
    """In days from now."""
    now, days = clock.now(), {"publishStart": publish, "eventStart": start, "eventEnd": end}
    return {"territories": ["USA", "DEU"]} | {name: (now + timedelta(days[name])).isoformat() for name in days}


def event(desk, picture):
    fields = {"referenceName": "Regatta", "badge": "LIVE_EVENT", "deepLink": URL, "territorySchedules": [schedule()]}
    row = desk.create("appEvents", app=desk.app, **fields)
    words = {"name": "Regatta", "shortDescription": "Sail", "longDescription": "Sail with us"}
    text = desk.create("appEventLocalizations", appEvent=row, locale="en-US", **words)
    for kind, slot, data in [
        ("appEventScreenshots", "EVENT_CARD", picture(1920, 1080)),
        ("appEventVideoClips", "EVENT_DETAILS_PAGE", b"video"),
    ]:
        asset = desk.create(kind, appEventLocalization=text, appEventAssetType=slot, fileName="a", fileSize=len(data))
        desk.apple.send_parts(asset, data)
        desk.patch(asset, uploaded=True).raise_for_status()
    return row


def webhook(desk):
    fields = {"name": "CI", "url": URL, "secret": "hush", "eventTypes": ["BUILD_UPLOAD_STATE_UPDATED"]}
    return desk.post("webhooks", app=desk.app, enabled=True, **fields)
