import shutil
from pathlib import Path

import jsonschema
import pytest
import yaml

import storeplan_schemas
from fleet.customers import FLEET, edit, write_fleet
from storeplan.manifest import templates
from storeplan.manifest.load import load
from storeplan.plugins import declare
from support import media

EXAMPLE = Path(__file__).parents[2] / "manifests/fleet"


def declared(folder):
    manifest = load(folder)
    wants = {want.address: want for target in declare(manifest) for want in target.wants}
    manifest.found.raise_errors()
    return wants


def faults(world, exit=2):
    found = world.run("validate", "--format", "json").expect(exit).json["diagnostics"]
    return [(each["code"], each.get("app"), each["file"], each["line"]) for each in found if each["file"]]


def test_values_fill_text_files_keys_and_globs_and_an_app_overrides_its_template(world):
    template = FLEET.replace(
        "apps:\n",
        '          screenshots: {phone: "shots/${app}/*.png"}\n'
        "    products:\n      ${app}.pro: {type: consumable, apple: false, price: 1.99 USD}\napps:\n",
    )
    bolt = "listing: {locales: {en-US: {subtitle: 'Only ${brand}'}}}\nproducts: {bolt.pro: {price: 2.99 USD}}\n"
    write_fleet(world, template, bolt=bolt, cove="play: false\n")
    edit(world, "apple: false, price", "locales: {en-US: {name: Pro, description: All}}, price")
    for name in ("acme", "bolt"):
        for number in (1, 2):
            media.png(world.folder / "shots" / name / f"{number}.png", (540, 960), f"{name}{number}")

    wants = declared(world.folder)

    assert wants["acme/apple/info/en-US"].values == {"name": "Acme Shop", "subtitle": "Shop at Acme Shop"}
    assert wants["bolt/apple/info/en-US"].values == {"name": "Bolt Shop", "subtitle": "Only Bolt Shop"}
    assert wants["bolt/play/listing/en-US"].values["description"] == "All about\nBolt Shop."
    assert wants["bolt/play/images/en-US/phone"].values["files"][0]["path"] == "shots/bolt/1.png"
    assert not [address for address in wants if address.startswith("cove/play")]
    products = load(world.folder).tree["apps"]["bolt"]["products"]
    assert [(key, each["type"], each["price"]) for key, each in products.items()] == [
        ("bolt.pro", "consumable", "2.99 USD")
    ]
    fields = wants["bolt/apple/info/en-US"].fields
    assert (fields["name"].origin.template, fields["name"].origin.line) == ("shop", 10)
    assert (fields["subtitle"].origin.template, fields["subtitle"].origin.app) == ("", "bolt")


def test_a_folder_that_a_template_reads_in_place_is_filled_too(world):
    write_fleet(world, FLEET.replace("    listing:\n", "    listing:\n      from: [metadata]\n"))
    (world.folder / "metadata/en-US").mkdir(parents=True)
    (world.folder / "metadata/en-US/keywords.txt").write_text("shop,${id}")

    wants = declared(world.folder)

    assert [wants[f"{app}/apple/ios/listing/en-US"].values["keywords"] for app in ("acme", "bolt")] == [
        "shop,acme",
        "shop,bolt",
    ]


def test_only_placeholders_are_filled_and_never_from_the_environment(world, monkeypatch):
    write_fleet(world)
    (world.folder / "about.txt").write_text("$5, $$, $${brand}, {{ event.app }} and ${brand}")
    assert declared(world.folder)["acme/play/listing/en-US"].values["description"] == (
        "$5, $$, ${brand}, {{ event.app }} and Acme Shop"
    )

    monkeypatch.setenv("COLOUR", "red")
    (world.folder / "about.txt").write_text("\nOne\nTwo ${COLOUR}\n${ brand }\n{{ brand }}")
    assert {(code, line) for code, _, _, line in faults(world)} == {
        ("unset-value", 3),
        ("bad-placeholder", 4),
        ("bad-placeholder", 2),
    }


def test_an_unset_value_is_one_error_for_each_place_and_names_the_app(world):
    write_fleet(world)
    edit(world, "id: bolt", "idd: bolt")

    assert sorted(faults(world)) == [
        ("unset-value", "bolt", "storeplan.yaml", 5),
        ("unset-value", "bolt", "storeplan.yaml", 6),
        ("unused-value", None, "storeplan.yaml", 20),
    ]
    assert "`bolt` has no value `id`." in world.apply().expect(2).err
    assert world.store.requests() == []


def test_a_fault_in_a_filled_value_names_the_apps_that_have_it(world):
    write_fleet(world)
    edit(world, "Bolt Shop", "The Very Long Bolt Emporium")
    edit(world, "short_description", "short_descripton")

    said = world.run("validate").expect(2).err

    assert "storeplan.yaml:11:11, for bolt\n" in said
    assert said.count("unknown-key") == 1 and "storeplan.yaml:12:11, for acme, bolt, cove\n" in said


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("id: bolt", "id: acme", "same-app-twice"),
        ("bolt:\n    template: shop", "bolt:\n    template: shoop", "unknown-template"),
        ("Bolt Shop", '"${id} Shop"', "bad-placeholder"),
        ("Bolt Shop", "[Bolt]", "bad-value"),
        ("account: BOLT", "account: bolt", "bad-value"),
        ("    version: 1.1\n", "    template: shop\n", "bad-value"),
        ("about.txt", '"../${id}.txt"', "outside-repository"),
    ],
)
def test_bad_fleets_are_refused(world, old, new, code):
    write_fleet(world)
    edit(world, old, new)

    assert code in [each[0] for each in faults(world)]


def test_expansion_is_bounded(world, monkeypatch):
    monkeypatch.setattr(templates, "MAX_CHARACTERS", 100_000)
    write_fleet(world)
    edit(world, "Bolt Shop", "x" * 1000)
    (world.folder / "about.txt").write_text("${brand}" * 1000)

    assert "too-large" in [each[0] for each in faults(world)]


def test_editors_accept_the_example_and_it_applies(world):
    for path in EXAMPLE.rglob("*.yaml"):
        jsonschema.validate(yaml.safe_load(path.read_text()), storeplan_schemas.load("manifest"))
    shutil.copytree(EXAMPLE, world.folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".storeplan"))
    for name in ("harbour", "marina", "reef"):
        world.store.add_app(f"com.example.tide.{name}")
        world.extra_env |= world.store.give_app(f"com.example.tide.{name}", name.upper())

    assert faults(world, exit=0) == []
    world.apply("--allow", "overwrite").expect(0)

    listing = world.store.play("com.example.tide.reef")["listings"]["en-US"]
    assert listing["fullDescription"].startswith("Reef Watch shows the tides and the swell for the reef")
    world.assert_settled()
