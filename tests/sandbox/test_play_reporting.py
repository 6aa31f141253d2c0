"""Play's Reporting API, as a bare client meets it."""

from datetime import date, timedelta

import pytest

from support.sandbox_releases import play_vitals

APP = "com.example.tide"
SCOPE = "https://www.googleapis.com/auth/playdeveloperreporting"


@pytest.fixture
def send(play):
    token = play.sign_in(scope=SCOPE).json()["access_token"]

    def send(body=None, token=token):
        url = f"{play.sandbox.url}/v1beta1/apps/{APP}/crashRateMetricSet{':query' if body else ''}"
        return play.http.request(
            "POST" if body else "GET", url, json=body, headers={"Authorization": f"Bearer {token}"}
        )

    return send


def last_days(send, days, later=0, zone="America/Los_Angeles", **more):
    latest = send().json()["freshnessInfo"]["freshnesses"][1]["latestEndTime"]
    end = date(latest["year"], latest["month"], latest["day"]) + timedelta(later)
    start, end = (
        {"year": each.year, "month": each.month, "day": each.day, "timeZone": {"id": zone}}
        for each in (end - timedelta(days), end)
    )
    return {
        "timelineSpec": {"aggregationPeriod": "DAILY", "startTime": start, "endTime": end},
        "dimensions": ["versionCode"],
        "metrics": ["userPerceivedCrashRate", "distinctUsers"],
        **more,
    }


def test_it_needs_its_own_scope_and_has_to_be_enabled(play, send):
    assert "insufficient authentication scopes" in send(token=play.token).text
    play.sandbox.configure(play_reporting_enabled=False)
    assert (send().status_code, "SERVICE_DISABLED" in send().text) == (403, True)


def test_rates_are_fractions_in_text_and_users_are_rounded(play, send):
    assert send(last_days(send, 1)).json() == {}
    play_vitals(play.sandbox, APP, 412, crash_rate=0.0109, users=1234)
    play_vitals(play.sandbox, APP, 411, crash_rate=0.5)
    (row,) = send(last_days(send, 1, filter="versionCode = 412")).json()["rows"]
    assert [each["decimalValue"]["value"] for each in row["metrics"]] == ["0.0109", "1200"]


def test_a_query_stays_within_the_freshness_and_the_time_zone(send):
    assert "at most the current freshness" in send(last_days(send, 2, later=1)).text
    assert send(last_days(send, 2, zone="UTC")).status_code == 400


def test_a_page_token_goes_with_its_own_query(play, send):
    play_vitals(play.sandbox, APP, 412)
    token = send(last_days(send, 3, pageSize=2)).json()["nextPageToken"]
    last = send(last_days(send, 3, pageSize=2, pageToken=token)).json()
    assert (len(last["rows"]), "nextPageToken" in last) == (1, False)
    assert send(last_days(send, 4, pageSize=2, pageToken=token)).status_code == 400
