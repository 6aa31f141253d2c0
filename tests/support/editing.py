"""A manifest written by hand, and someone at work in the consoles."""

import os
import signal

from support.world import APP

HEAD = f"""\
# The app.
format: 1
apps:
  tide:
    apple: {{bundle_id: {APP}}}
    play: {{package: {APP}}}
    version: "1.1"
"""
GERMAN = (
    HEAD
    + """\
    listing:
      locales:
        de-DE:  # Checked by legal.
          name: Tide
          subtitle: 'Ebbe und Flut'  # At most 30.
          short_description: Kurz
          description: Lang
"""
)


def put(world, name, text):
    path = world.folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def read(world, name="storeplan.yaml"):
    return (world.folder / name).read_bytes().decode()


def live(world, manifest=GERMAN, allow="overwrite"):
    """Applies and commits a manifest. Returns the commit."""
    put(world, "storeplan.yaml", manifest)
    commit = world.commit()
    world.apply("--allow", allow).expect(0)
    return commit


def on_apple(world, locale="de-DE", **attributes):
    world.store.add_apple_locale(APP, locale, **attributes)


def on_play(world, locale="de-DE", **fields):
    world.store.play_console(APP, listings={locale: fields})


def pulled(world, *arguments):
    """Pulls, and sees that nothing was sent and that nothing is left to send, also for a checkout with no state."""
    world.check_traffic()
    ran = world.run("pull", *arguments).expect(0)
    assert world.clone().plan()["changes"] == []
    assert world.store.writes() == []
    return ran


def die_at_rename(number):
    """Kills this process just before it puts the `number`th image in place."""
    real, renamed = os.replace, []

    def replace(source, target, **options):
        if str(target).endswith(".png"):
            renamed.append(target)
            if len(renamed) == number:
                os.kill(os.getpid(), signal.SIGKILL)
        real(source, target, **options)

    os.replace = replace


def changed_lines(world):
    lines = world.git("diff", "--unified=0").splitlines()
    return [line[0] + line[1:].strip() for line in lines if line[:1] in "+-" and line[:3] not in ("+++", "---")]
