"""What time alone has changed is nobody's edit."""

from releases.test_signing import DAY, write


def test_a_certificate_near_its_end_is_due_and_not_changed_in_git(world):
    write(world)
    world.commit()
    world.apply().expect(0)
    world.store.advance(350 * DAY)
    ran = world.run("drift", "--base", "HEAD").expect(3)
    assert "Due for renewal" in ran.out and "expires on" in ran.out
    assert "Changed in" not in ran.out
