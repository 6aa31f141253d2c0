import pytest

from support.editing import GERMAN, HEAD, changed_lines, live, put, read
from support.media import png
from support.world import APP


def applied(world, manifest, allow="overwrite"):
    put(world, "storeplan.yaml", manifest)
    world.commit()
    run = world.apply("--allow", allow, "--format", "json").expect(0).json["run"]
    world.check_traffic()
    return run


def undone(world, run, code, may_read=False):
    """Only a base price that comes back makes `undo` read the stores, for today's conversion of it."""
    left = world.run("undo", run, "--format", "json").expect(code).json["left"]
    assert (world.store.writes() if may_read else world.store.requests()) == []
    return {(each["address"], each["field"]): each["reason"] for each in left}


def test_undo_restores_the_lines_and_the_next_apply_the_stores(world):
    live(world)
    run = applied(world, GERMAN.replace("Lang", "Breit").replace("Ebbe und Flut", "Neu"))
    assert "+           description: Lang" in world.run("undo", run, "--dry-run").expect(0).out
    assert changed_lines(world) == []
    assert undone(world, run, 0) == {}
    assert read(world) == GERMAN
    assert "holds nothing" in world.run("undo", run).expect(0).out
    world.apply().expect(0)
    assert world.store.play(APP)["listings"]["de-DE"]["fullDescription"] == "Lang"
    assert "no run `nothing`" in world.run("undo", "nothing").expect(2).err


@pytest.mark.slow
def test_what_changed_again_or_was_created_is_named_and_left(world):
    live(world)
    french = "        fr-FR: {name: Marée, short_description: Court, description: Long}\n"
    changed = GERMAN.replace("Kurz", "Eins").replace("Ebbe und Flut", "Zwei").replace("Lang", "Drei") + french
    run = applied(world, changed)
    later = applied(world, changed.replace("Eins", "Vier"))
    put(world, "storeplan.yaml", read(world).replace("Zwei", "Fünf"))
    left = undone(world, run, 3)
    assert later in left["tide/play/listing/de-DE", "short_description"]
    assert "no longer says" in left["tide/apple/info/de-DE", "subtitle"]
    assert "created" in left["tide/play/listing/fr-FR", ""]
    assert read(world) == GERMAN.replace("Kurz", "Vier").replace("Ebbe und Flut", "Fünf") + french


@pytest.mark.slow
def test_a_price_comes_back_but_not_an_id_or_moved_subscribers(world):
    def selling(price, more=""):
        product = "type: subscription, group: Pro, period: P1Y, existing_subscribers: migrate"
        text = "locales: {en-US: {name: Pro, description: All}}"
        return f"{HEAD}    products:\n      pro: {{{product}, price: {price} USD, {text}}}\n{more}"

    allow = "overwrite,price,publish,migrate"
    first = applied(world, selling("39.99"), allow)
    run = applied(world, selling("44.99"), allow)
    left = undone(world, run, 3, may_read=True)
    world.check_traffic()
    assert "were moved" in left["tide/play/product/pro/price", "migration"]
    assert "subscribers" in left["tide/apple/product/pro/price", ""]
    assert read(world) == selling("39.99")
    assert "id is taken" in undone(world, first, 3)["tide/apple/product/pro", ""]


@pytest.mark.slow
def test_listed_images_come_back_if_git_has_them(world):
    def showing(*names):
        return GERMAN + f"          screenshots: {{phone: [{', '.join(f'{name}.png' for name in names)}]}}\n"

    for name in "abc":
        png(world.folder / f"{name}.png", (1080, 1920), name)
    live(world, showing(*"ab"))
    run = applied(world, showing(*"bac"))
    assert undone(world, run, 0) == {} and read(world) == showing(*"ab")
    run = applied(world, showing(*"ac"), "overwrite,delete")
    assert undone(world, run, 0) == {} and read(world) == showing(*"bac")
    put(world, ".gitignore", "d.png\n")
    png(world.folder / "d.png", (1080, 1920), "d")
    applied(world, showing(*"ad"))
    run = applied(world, showing(*"ac"))
    assert "Not all of its files" in undone(world, run, 3)["tide/play/images/de-DE/phone", "files"]


@pytest.mark.slow
def test_replaced_and_removed_images_come_back_under_their_old_names(world):
    shots = world.folder / "shots"
    manifest = GERMAN + "          screenshots: {phone: shots/phone/*.png, iphone-6.9: shots/iphone/*.png}\n"
    sizes = {"phone": (1080, 1920), "iphone": (1320, 2868)}
    for folder, size in sizes.items():
        (shots / folder).mkdir(parents=True)
        for name in "123":
            png(shots / folder / f"{name}.png", size, name)
    first = live(world, manifest)
    for folder, size in sizes.items():
        png(shots / folder / "1.png", size, "new")
        (shots / folder / "2.png").rename(shots / folder / "4.png")
        png(shots / folder / "4.png", size, "newer")
    assert undone(world, applied(world, manifest), 0) == {}
    assert world.git("diff", "--stat", first, world.commit()) == ""


@pytest.mark.slow
def test_a_price_that_apple_moved_to_a_price_point_comes_back_and_a_newer_one_stays(world):
    def selling(price, india):
        text = "locales: {en-US: {name: Coins, description: All}}"
        product = f"type: consumable, play: false, price: {price} USD, prices: {{IN: {india} INR}}"
        return f"{HEAD}    products:\n      coins: {{{product}, {text}}}\n"

    allow = "overwrite,price,publish"
    applied(world, selling("3.99", 399), allow)
    run = applied(world, selling("4.97", 498), allow)
    put(world, "storeplan.yaml", selling("4.97", 599))
    assert "no longer says" in undone(world, run, 3)["tide/apple/product/coins/price", "prices"]
    put(world, "storeplan.yaml", selling("4.97", 498))
    assert undone(world, run, 0) == {}
    assert read(world) == selling("3.99", 399)
