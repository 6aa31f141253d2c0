"""Which builds the selected releases mean. A flow, or a rule's apply, is tied to them."""

from dataclasses import replace

from storeplan.applying.session import Run, Session
from storeplan.core.release import Build
from storeplan.core.shared import together
from storeplan.core.want import Target, Want
from storeplan.planning.selection import selects
from storeplan.plugins import providers
from storeplan.workflows.project import Project


def shipping(project: Project, target: Target) -> list[Want]:
    """The selected wants that can bring a build to people."""
    provider, selection = providers()[target.store], project.options.selection
    return [want for want in target.wants if provider.releases.ships(want) and selects(selection, want.address)]


async def read_builds(project: Project, run: Run) -> list[Build]:
    """Raises `Later` while another run holds an app that cannot be read beside it."""

    async def of(session: Session) -> list[Build | None]:
        if session.service.reads_disturb:
            await session.take_lock("status", force=False)
        provider = providers()[session.target.store]
        return await together(provider.releases.build(session.view, want) for want in shipping(project, session.target))

    targets = [target for target in project.targets if shipping(project, target)]
    async with replace(project, targets=targets).sessions(run, writing=False) as sessions:
        found = await together(map(of, sessions))
    return list(dict.fromkeys(build for own in found for build in own if build))
