"""An action, an event and a provider for an imagined deploy service at DEPLOY_URL, which takes DEPLOY_TOKEN.

POST /releases      starts a release, once for each Idempotency-Key
GET, PUT /apps/ID   the oldest version of an app that the backend still serves
"""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any
from urllib.parse import quote

from storeplan import api
from storeplan.api import Json, Request, Shape


class DeployService(api.Service):
    title = "The deploy service"
    lists_lag = False

    def __init__(self, environ: Mapping[str, str]) -> None:
        # With --sandbox both are missing, so a rehearsal cannot reach the real service.
        if not environ.get("DEPLOY_URL") or not environ.get("DEPLOY_TOKEN"):
            raise api.bad_input("no-credentials", "The deploy service needs DEPLOY_URL and DEPLOY_TOKEN.")
        self._token = api.protect(environ["DEPLOY_TOKEN"])
        super().__init__(environ, "DEPLOY_URL", environ["DEPLOY_URL"].rstrip("/"), self._token)

    async def token(self, refused: str | None = None) -> str:
        return self._token

    def fault(self, answer: api.Answer) -> api.Fault:
        message = f"{self.title} answered {answer.status}."
        if answer.status == 429:
            return api.Throttled(message)
        return api.Unclear(message) if answer.status >= 500 else api.Refused(message, answer.status)


class Release(api.Action):
    args = MappingProxyType({"service": api.Arg(required=True)})
    yields = MappingProxyType({"release": Shape.TEXT})

    def contract(self, args: Mapping[str, Json]) -> api.Contract:
        return api.SET  # Only because the service honours the key for good.

    def authority(self, call: api.Call) -> str:
        service = DeployService(call.environ)
        return f"{service.origin} {service.fingerprint}"

    async def run(self, call: api.Call) -> api.ActionResult:
        body, headers = {"service": call.args["service"]}, {"Idempotency-Key": call.identity}
        answer = await call.send(
            DeployService(call.environ), Request("POST", "/releases", json=body, headers=headers), api.SET
        )
        return api.ActionResult({"release": answer.get("id")}, f"Released {call.args['service']}.")


class Finished(api.Event):
    yields = MappingProxyType({"service": Shape.TEXT})

    def receive(self, payload: Json) -> api.Occurrence:
        match payload:
            case {"id": str(release), "service": str(service)}:
                return api.Occurrence(release, service, {"service": service})
        raise api.bad_input("bad-event", "A finished deploy has `id` and `service`.")


class DeployView(api.View):
    @property
    def path(self) -> str:
        return f"/apps/{quote(self.target.identifier, safe='')}"

    def forget(self) -> None:
        """It keeps nothing."""

    async def identify(self) -> str:
        await self.reader.read(Request("GET", self.path))
        return f"reads {self.target.identifier}."


class Support(api.Plain, api.Kind[DeployView]):
    name = "deploy.support"
    label = "Supported versions"
    address_form = "support"
    layout = api.Layout("plugins/deploy")
    reviewed = api.Reviewed.NO
    undo = api.REVERSIBLE
    fields = (api.Text("oldest_version", "oldest version"),)

    async def observe(self, view: DeployView, want: api.Want) -> api.Seen:
        return api.Seen(await view.reader.read(Request("GET", view.path)), api.Landing.LIVE)

    async def apply(self, view: DeployView, job: api.Job) -> Mapping[str, Json]:
        return dict(await job.steps.send(api.Step(Request("PUT", view.path, json=dict(job.values)), api.SET)))

    async def survey(self, view: DeployView) -> list[api.Want]:
        return [view.want(self.name, self.address_form)]


class Deploy(api.Provider):
    lists_apps = False

    def declare(self, manifest: api.Manifest) -> list[api.Target]:
        apps, targets = manifest.tree.child("apps"), []
        for app in apps:
            block = apps.child(app).child("plugins").child("deploy")
            for key in block.keys() - {"oldest_version"}:
                manifest.found.error("unknown-key", f"`{key}` is not a known key.", block.at[key])
            if "deploy" in apps.child(app).child("plugins"):
                targets.append(api.Target(app, "deploy", app, block.origin, tuple(Support().wants(manifest, app))))
        return targets

    def kinds(self) -> Sequence[api.Kind[Any]]:
        return [Support()]

    def service(self, target: api.Target, environ: Mapping[str, str], writing: bool) -> api.Service:
        return DeployService(environ)

    def view(self, target: api.Target, reader: api.Reader) -> api.View:
        return DeployView(target, reader)


RELEASE = Release()
FINISHED = Finished()
PROVIDER = Deploy()
