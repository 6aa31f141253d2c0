"""`wordpress.create_post` and `wordpress.mirror_telegram_message`."""

import base64
import html
import re
from collections.abc import Mapping
from dataclasses import replace
from types import MappingProxyType

from storeplan.api import (
    CREATE_REMOVABLE,
    SET,
    ActionResult,
    Answer,
    Arg,
    Call,
    Json,
    Refused,
    Request,
    Spot,
    Unclear,
    fingerprint,
    protect,
)
from storeplan_providers.actions import wordpress_html
from storeplan_providers.actions.destination import ACCOUNT, Destination, Outgoing, mapping
from storeplan_providers.actions.mirror import MIRROR_ARGS, POST_FIELDS, Mirror, posted, skipped
from storeplan_providers.actions.telegram_update import Message

_STATUS = Arg(default="publish", choices=("publish", "draft", "pending", "private"), literal=True)
# Tells a runner with no state which version a post shows. It is in the content, as WordPress drops unknown meta.
_MARK = re.compile(r"<!-- telegram (\d+) (\d+) (\w+) -->")


class WordPress(Destination):
    title = "WordPress"
    prefix = "WORDPRESS"

    def __init__(self, call: Call) -> None:
        address = self.secure_address(call, "URL", secret=False)
        user = self.setting(call, "USERNAME", r"[^:]+", secret=False)
        password = self.setting(call, "APP_PASSWORD", r"[ -~]+")
        self._basic = protect(base64.b64encode(f"{user}:{password}".encode()).decode())
        super().__init__(call, address, f"{address.path.rstrip('/')} {self._basic}")
        self._root = f"{address.path.rstrip('/')}/" if self.is_real else "/"
        self.site = f"wordpress {self.place}{address.path.rstrip('/')}"

    def authorize(self, method: str, url: str, token: str) -> tuple[str, Mapping[str, str]]:
        return url, {"Authorization": f"Basic {self._basic}"}

    def reason(self, answer: Answer) -> str:
        error = mapping(answer.body)
        if "rest_forbidden_status" in str(error):
            # Without a sign-in, asking for drafts is only a bad parameter.
            return "it did not accept the user name and application password, or that user may not write posts"
        return html.unescape(re.sub("<[^>]*>", "", str(error.get("message", ""))))

    def request(self, method: str, post: object = None, body: Json = None, **params: str) -> Request:
        """`rest_route` works with and without pretty permalinks."""
        route = "/wp/v2/posts" + (f"/{post}" if post else "")
        return Request(method, self._root, {"rest_route": route, "context": "edit", **params}, body)

    async def find(self, slug: str) -> Json:
        """The oldest post with that slug in any state, or None. The trash renames what it holds."""
        statuses = "publish,future,draft,pending,private,trash"
        answer = await self.read(
            replace(self.request("GET", slug=f"{slug},{slug}__trashed", status=statuses), whole=True)
        )
        if not isinstance(posts := answer.body, list):
            raise Refused(f"{self.origin}{self._root} does not answer as WordPress does.")
        # A post that this user may not edit is counted, but not listed.
        if not posts and answer.headers.get("x-wp-total", "0") != "0":
            raise Refused(f"The slug `{slug}` belongs to a post that this WordPress user may not edit.")
        return min(posts, key=lambda post: (post["status"] == "trash", post["id"]), default=None)

    async def fetch(self, post_id: int) -> Json:
        try:
            return await self.read(self.request("GET", post_id))
        except Refused as fault:
            if mapping(fault.body).get("code") == "rest_post_invalid_id":
                return None
            raise

    async def create(self, body: dict[str, Json]) -> Json:
        try:
            post = await self.call.send(self, self.request("POST", body=body), CREATE_REMOVABLE)
        except Unclear as doubt:
            return await self.settle(doubt, lambda: self.find(body["slug"]))
        # WordPress never refuses a slug that is taken. It adds a number, as when another runner was just ahead.
        if post["slug"] != body["slug"] and (first := await self.find(body["slug"])) and first["id"] != post["id"]:
            await self.call.send(self, self.request("DELETE", post["id"], force="true"), SET)
            return first
        return post


def _escape(text: str, spot: Spot) -> str:
    if re.search(r"""\b(href|src)=["']?\Z""", spot.before) and not re.match(r"https?://|mailto:|/", text):
        raise Refused("The event's text was to be a link's target, and is not a web or mail address.")
    text = wordpress_html.escaped(text)
    # In a tag, a space would start another attribute where the author left out the quotes.
    return re.sub(r"\s", "&#032;", text) if re.search(r"<[a-zA-Z][^>]*\Z", spot.before) else text


def _slug(text: str) -> str:
    """WordPress stores these characters as they are, so the slug finds the post again."""
    return re.sub("[^a-z0-9]+", "-", text.lower())[:150].strip("-")


class CreatePost(Outgoing):
    args = MappingProxyType(
        {
            "title": Arg(required=True, escape=_escape),
            "content": Arg(required=True, escape=_escape),
            "slug": Arg(),
            "status": _STATUS,
            "account": ACCOUNT,
        }
    )
    yields = POST_FIELDS

    def destination(self, call: Call) -> WordPress:
        return WordPress(call)

    async def run(self, call: Call) -> ActionResult:
        site, body = WordPress(call), {name: call.args[name] for name in ("title", "content", "status")}
        slug = _slug(call.args.get("slug") or f"{html.unescape(body['title'])[:60]}-{fingerprint(call.identity)[:8]}")
        if not slug:
            raise Refused("`slug` needs a letter from a to z, or a digit.")
        async with call.exclusive(f"{site.site} {slug}"):
            found = await site.find(slug)
            post = found or await site.create({**body, "slug": slug})
        return posted("unchanged" if found else "created", post["id"], post["link"])


class MirrorMessage(Mirror):
    args = MappingProxyType({**MIRROR_ARGS, "status": _STATUS})

    def destination(self, call: Call) -> WordPress:
        return WordPress(call)

    def site(self, call: Call) -> str:
        return WordPress(call).site

    async def mirror(self, call: Call, message: Message, key: str) -> ActionResult:
        site, known = WordPress(call), call.recall(key)
        slug = f"tg-{'u' if message.chat_id > 0 else ''}{abs(message.chat_id)}-{message.id}"
        content = wordpress_html.content(message)
        digest = fingerprint(content)
        mark = f"<!-- telegram {message.version[0]} {message.version[1]} {digest} -->"
        body = {"title": wordpress_html.title(message), "content": content + mark}
        # By id where that is known, since an editor may have changed the slug.
        found = await (site.fetch(known["id"]) if known else site.find(slug))
        if (known and not found) or (found and found["status"] == "trash"):
            return skipped("its post was deleted in WordPress.")
        post = found or await site.create({**body, "slug": slug, "status": call.args["status"]})
        raw = post["content"]["raw"]
        shown = known or {"version": [0, 0], "digest": ""}
        if marked := _MARK.search(raw):
            shown = {"version": [int(marked[1]), int(marked[2])], "digest": marked[3]}
        if message.version < shown["version"]:
            return posted("stale", post["id"], post["link"])
        if digest != shown["digest"]:
            await call.send(site, site.request("POST", post["id"], body), SET)
        elif marked and marked[0] != mark:
            # Nothing visible changed, so an editor's corrections stay.
            await call.send(site, site.request("POST", post["id"], {"content": raw.replace(marked[0], mark)}), SET)
        call.remember(key, {"id": post["id"], "version": message.version, "digest": digest})
        if not found:
            return posted("created", post["id"], post["link"])
        return posted("unchanged" if digest == shown["digest"] else "updated", post["id"], post["link"])


CREATE_POST = CreatePost()
MIRROR_MESSAGE = MirrorMessage()
