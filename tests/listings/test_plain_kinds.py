"""The licence agreement and the review attachment: `pull`, `undo`, drift and submissions know both."""

import hashlib

import pytest

from convergence.scenario_plain import truth, write
from support import apple_release
from support.editing import changed_lines, pulled, put, read
from support.world import APP

TEMPLATED = f"""\
format: 1
templates:
  base:
    apple:
      license_agreement: {{text: Ours, territories: all}}
apps:
  tide:
    template: base
    apple:
      bundle_id: {APP}
"""


def agreement(world):
    (only,) = truth(world.store)["endUserLicenseAgreement"]
    return only


def attachments(world):
    return {each["version"]: each["md5"] for each in truth(world.store)["reviewAttachments"]}


def md5(edition):
    return hashlib.md5(f"%PDF-1.7 edition {edition}".encode()).hexdigest()


def in_the_console(world, **changes):
    data = {"type": "endUserLicenseAgreements", "id": agreement(world)["id"], **changes}
    world.store.apple_api("PATCH", f"/v1/endUserLicenseAgreements/{data['id']}", {"data": data})


def test_both_are_applied_and_undone(world):
    write(world, 1, ["us", "DEU"])
    world.commit()
    world.apply().expect(0)
    write(world, 2, {"except": ["CN"]})
    world.commit()
    run = world.apply("--format", "json").expect(0).json["run"]
    assert (len(agreement(world)["territories"]), attachments(world)) == (174, {"1.1": md5(2)})
    world.assert_settled()

    world.run("undo", run).expect(0)
    world.apply().expect(0)
    assert agreement(world)["agreementText"] == "Terms\n\nEdition 1."
    assert (agreement(world)["territories"], attachments(world)) == (["DEU", "USA"], {"1.1": md5(1)})


def test_the_agreement_is_pulled_and_its_edits_drift_and_override_a_template(world):
    put(world, "storeplan.yaml", TEMPLATED)
    world.commit()
    world.apply().expect(0)
    empty = world.beside()
    empty.run("pull", "--bundle-id", APP).expect(0)
    assert "license_agreement:\n        text: Ours\n        territories: all\n" in read(empty)

    only_in_us = {"territories": {"data": [{"type": "territories", "id": "USA"}]}}
    in_the_console(world, attributes={"agreementText": "Theirs"}, relationships=only_in_us)
    assert "tide/apple/license-agreement" in world.run("drift").expect(3).out
    pulled(world)
    assert all(line.startswith("+") for line in changed_lines(world))
    assert "text: Theirs" in read(world)


@pytest.mark.slow
def test_each_version_gets_the_attachment_and_removing_it_takes_approval(world):
    write(world, 1)
    world.apply().expect(0)
    world.store.set_version_state(APP, "READY_FOR_DISTRIBUTION")
    write(world, 1, version="1.2")
    world.apply().expect(0)
    assert attachments(world) == {"1.1": md5(1), "1.2": md5(1)}
    put(world, "storeplan.yaml", read(world).replace("rights.pdf", "null").replace('"null"', "null"))
    assert "--allow delete" in world.apply().expect(4).text
    world.apply("--allow", "delete").expect(0)
    assert attachments(world) == {"1.1": md5(1)}


@pytest.mark.slow
def test_an_attachment_from_the_console_is_neither_replaced_unasked_nor_pulled(world):
    write(world, 1)
    world.apply().expect(0)
    other = world.clone()
    put(other, "rights.pdf", "%PDF-1.7 edition 2")
    assert "overwrite" in other.apply().expect(3).text
    other.apply("--allow", "overwrite").expect(0)
    assert "review-attachment" in world.run("pull").expect(3).out
    assert read(world, "rights.pdf") == "%PDF-1.7 edition 1"


@pytest.mark.usual_readings("copy_review_detail")
def test_an_attachment_is_blocked_without_review_details(world):
    put(world, "rights.pdf", "%PDF")
    world.write({"version": "1.1", "apple": {"bundle_id": APP, "ios": {"review_attachment": "rights.pdf"}}})
    assert "Add `review`" in world.apply().expect(3).text


@pytest.mark.parametrize("path", ["appStoreReviewAttachments", "endUserLicenseAgreements"])
def test_a_submission_waits_for_them(world, path):
    apple_release.ipa(world)
    put(world, "rights.pdf", "%PDF")
    apple = {"review_attachment": "rights.pdf", "license_agreement": {"text": "Ours", "territories": ["US"]}}
    apple_release.write_complete(world, {"2.0": apple_release.SHIP}, apple=apple)
    world.store.fault("status", status=403, method="POST", path=path)
    world.apply(*apple_release.PUBLISH).expect(1)
    assert apple_release.submissions(world) == []
    world.store.clear_faults()
    world.apply(*apple_release.PUBLISH).expect(0)
    assert apple_release.submissions(world) == [("WAITING_FOR_REVIEW", ["2.0"])]


@pytest.mark.parametrize(
    ("apple", "code"),
    [
        ({"review_attachment": "gone.pdf"}, "missing-file"),
        ({"review_attachment": "empty.pdf"}, "bad-media"),
        ({"license_agreement": {"text": None, "territories": "all"}}, "cannot-clear"),
        ({"license_agreement": {"text": "Ours", "territories": ["Atlantis"]}}, "unknown-territory"),
        ({"license_agreement": {"text": "Ours", "territories": []}}, "bad-value"),
    ],
)
def test_faults_are_found_offline(world, apple, code):
    put(world, "empty.pdf", "")
    world.write({"apple": {"bundle_id": APP, **apple}})
    assert f"error[{code}]" in world.run("validate").expect(2).text
