"""RevenueCat's project configuration."""

import httpx
import pytest

from support.sandbox import ControlError

APP = "com.example.tide"


class RevenueCat:
    def __init__(self, sandbox, http) -> None:
        self.http = http
        self.origin = sandbox.env["STOREPLAN_REVENUECAT_URL"]
        self.headers = {"Authorization": f"Bearer {sandbox.env['REVENUECAT_API_KEY']}"}
        (project,) = self.send("GET", "/v2/projects").json()["items"]
        self.root = f"/v2/projects/{project['id']}"

    def send(self, method, path, **body) -> httpx.Response:
        url = self.origin + (path if path.startswith("/") else f"{self.root}/{path}")
        return self.http.request(method, url, json=body or None, headers=self.headers)

    def get(self, path):
        return self.send("GET", path).raise_for_status().json()

    def post(self, path, **body):
        return self.send("POST", path, **body).raise_for_status().json()

    def named(self, path, key, **more):
        return self.post(path, lookup_key=key, display_name=key.title(), **more)["id"]

    def app(self):
        return self.post("apps", name="Tide", type="play_store", play_store={"package_name": APP})["id"]

    def product(self, app, identifier, kind="subscription"):
        return self.post("products", app_id=app, store_identifier=identifier, type=kind)["id"]

    def refused(self, method, path, **body):
        response = self.send(method, path, **body)
        return f"{response.status_code} {response.json()['type']} {response.json()['message']}"


@pytest.fixture
def cat(sandbox, http):
    return RevenueCat(sandbox, http)


def link(product, criteria="all"):
    return {"product_id": product, "eligibility_criteria": criteria}


def test_a_catalogue_is_built_read_and_taken_apart(sandbox, cat):
    app = cat.app()
    product, entitlement = cat.product(app, "pro:yearly"), cat.named("entitlements", "pro")
    offering = cat.named("offerings", "default", metadata={"a": 1})
    package = cat.named(f"offerings/{offering}/packages", "$rc_annual")
    for _ in range(2):
        cat.post(f"entitlements/{entitlement}/actions/attach_products", product_ids=[product])
        cat.post(f"packages/{package}/actions/attach_products", products=[link(product)])

    assert "packages" not in cat.get("offerings")["items"][0]
    assert "products" not in cat.get(f"offerings/{offering}?expand=package")["packages"]["items"][0]
    (read,) = cat.get("offerings?expand=items.package.product&expand=items.package")["items"][0]["packages"]["items"]
    assert read["products"]["items"] == [{"product": cat.get(f"products/{product}"), "eligibility_criteria": "all"}]
    assert cat.get("products?expand=items.app")["items"][0]["app"]["play_store"] == {"package_name": APP}
    truth, named = sandbox.revenuecat(), {"app": f"play_store:{APP}", "store_identifier": "pro:yearly"}
    assert truth["products"] == [named | {"id": product, "type": "subscription", "display_name": None}]
    assert truth["entitlements"] == [
        {"id": entitlement, "lookup_key": "pro", "display_name": "Pro", "products": [named]}
    ]
    assert truth["offerings"][0]["packages"][0]["products"] == [named | {"eligibility_criteria": "all"}]

    assert cat.send("DELETE", f"offerings/{offering}").json()["id"] == offering
    assert cat.refused("GET", f"packages/{package}").startswith("404 resource_missing")
    cat.send("DELETE", f"apps/{app}")
    assert cat.get("entitlements?expand=items.product")["items"][0]["products"]["items"] == []


def test_the_key_is_checked_and_the_rest_of_v2_is_apples(sandbox, cat, http):
    assert cat.refused("GET", "/v2/projects/other/apps").startswith("403 authorization_error")
    cat.headers = {"Authorization": sandbox.env["REVENUECAT_API_KEY"]}
    assert cat.refused("GET", "apps").startswith("401 authentication_error")
    http.get(f"{sandbox.url}/v2/inAppPurchases/1")
    assert [request["service"] for request in sandbox.requests()[-2:]] == ["revenuecat", "apple"]


def test_what_is_refused(sandbox, cat, http):
    app, offering = cat.app(), cat.named("offerings", "default")
    package = cat.named(f"offerings/{offering}/packages", "$rc_annual")
    before, new = sandbox.revenuecat(), {"lookup_key": "x", "display_name": "X"}
    for said, complaint in [
        (cat.refused("POST", "offerings", **new, is_current=True), "Additional properties are not allowed"),
        (cat.refused("POST", "offerings", **new, metadata={"a": "x" * 4000}), "longer than 4000"),
        (cat.refused("POST", f"offerings/{offering}", lookup_key="y"), "Additional properties"),
        (cat.refused("POST", f"packages/{package}", position=2), "display_name"),
        (cat.refused("POST", "apps", name="Tide", type="app_store"), "needs 'app_store'"),
        (cat.refused("POST", "products", app_id=app, store_identifier="pro", type="subscription"), "basePlanId"),
        (cat.refused("POST", "products", app_id="none", store_identifier="a", type="one_time"), "404"),
        (cat.refused("POST", f"packages/{package}/actions/detach_products", product_ids=["a"] * 51), "400"),
        (cat.refused("GET", "offerings?lookup_key=default"), "Unknown query parameter"),
        (cat.refused("GET", "offerings?expand=package"), "is not one of"),
        (cat.refused("GET", "offerings?limit=0"), "positive"),
    ]:
        assert complaint in said
    plain = http.post(f"{cat.origin}{cat.root}/offerings", content="{}", headers=cat.headers)
    assert (plain.json()["type"], sandbox.revenuecat()) == ("invalid_request", before)


def test_duplicates_and_both_readings_of_them(sandbox, cat):
    cat.app()
    first = cat.named("entitlements", "pro")
    again = cat.send("POST", "entitlements", lookup_key="pro", display_name="Other")
    assert (again.status_code, again.json()["type"], first in again.text) == (409, "resource_already_exists", False)
    with pytest.raises(httpx.HTTPStatusError, match="409"):
        cat.app()
    for key in "ab":
        cat.named(f"offerings/{cat.named('offerings', key)}/packages", "$rc_annual")
    sandbox.configure(revenuecat_duplicates="apps", revenuecat_unique_names=True)
    cat.app()
    assert "same display name" in cat.refused("POST", "entitlements", lookup_key="plus", display_name="Pro")
    sandbox.configure(revenuecat_duplicates="all")
    cat.post("entitlements", lookup_key="pro", display_name="Other")
    assert [len(sandbox.revenuecat()[kind]) for kind in ("apps", "entitlements")] == [2, 2]
    with pytest.raises(ControlError, match="not a valid value"):
        sandbox.configure(revenuecat_duplicates="some")


def test_one_offering_is_current(sandbox, cat):
    sandbox.configure(revenuecat_first_offering_is_current=True)
    cat.named("offerings", "a")
    second = cat.named("offerings", "b")
    assert [each["is_current"] for each in cat.get("offerings")["items"]] == [True, False]
    cat.post(f"offerings/{second}", is_current=True)
    assert [each["is_current"] for each in cat.get("offerings")["items"]] == [False, True]


@pytest.mark.parametrize(("odd", "position", "kind"), [(False, 1, "consumable"), (True, 5, "one_time")])
def test_what_a_create_keeps(sandbox, cat, odd, position, kind):
    sandbox.configure(revenuecat_keeps_position=odd, revenuecat_folds_types=odd, revenuecat_one_time_only=False)
    package = cat.named(f"offerings/{cat.named('offerings', 'a')}/packages", "x", position=5)
    assert cat.get(f"packages/{package}")["position"] == position
    assert cat.post(f"packages/{package}", position=3, display_name="X")["position"] == 3
    product = cat.get(f"products/{cat.product(cat.app(), 'coins', 'consumable')}")
    assert (product["type"], product["one_time"]) == (kind, {"is_consumable": True})


def test_a_package_holds_one_product_for_each_app_and_range(cat):
    app = cat.app()
    old, new = cat.product(app, "pro:a"), cat.product(app, "pro:b")
    package = "packages/" + cat.named(f"offerings/{cat.named('offerings', 'a')}/packages", "x")
    cat.post(f"{package}/actions/attach_products", products=[link(old, "google_sdk_lt_6")])
    assert cat.refused("POST", f"{package}/actions/attach_products", products=[link(new)]).startswith("422")
    cat.post(f"{package}/actions/attach_products", products=[link(new, "google_sdk_ge_6")])
    cat.post(f"{package}/actions/detach_products", product_ids=[old])
    assert [each["product"]["id"] for each in cat.get(f"{package}/products")["items"]] == [new]


def test_lists_and_expanded_children_come_in_pages(sandbox, cat):
    app, entitlement = cat.app(), cat.named("entitlements", "pro")
    products = [cat.product(app, f"pro:p{number}") for number in range(21)]
    cat.post(f"entitlements/{entitlement}/actions/attach_products", product_ids=products)
    for first in (cat.get("products"), cat.get("entitlements?expand=items.product&limit=100")["items"][0]["products"]):
        last = cat.get(first["next_page"])
        assert ([each["id"] for each in first["items"]], last["items"][0]["id"]) == (products[:20], products[20])
        assert last["next_page"] is None
    path, after = f"{cat.root}/products", f"starting_after={products[0]}"
    for style, expected in [("absolute", f"{cat.origin}{path}?limit=1&{after}"), ("bare", f"{path}?{after}")]:
        sandbox.configure(revenuecat_next_page=style)
        assert cat.get("products?limit=1")["next_page"] == expected
    sandbox.configure(revenuecat_next_page="absent")
    assert "next_page" not in cat.get("products?limit=21")


def test_lists_lag_except_for_the_console(sandbox, cat):
    sandbox.configure(list_lag=60)
    made = cat.named("entitlements", "pro")
    sandbox.revenuecat_api("POST", f"{cat.root}/entitlements", {"lookup_key": "plus", "display_name": "Plus"})
    assert [each["lookup_key"] for each in cat.get("entitlements")["items"]] == ["plus"]
    assert (cat.get(f"entitlements/{made}")["id"], len(sandbox.writes())) == (made, 1)
    sandbox.advance(60)
    assert len(cat.get("entitlements")["items"]) == 2


def test_sixty_requests_a_minute(sandbox, cat):
    sandbox.configure(quotas=True)
    *_, last, refused = [cat.send("GET", "apps") for _ in range(61)]
    assert [last.headers[f"RevenueCat-Rate-Limit-Current-{name}"] for name in ("Usage", "Limit")] == ["60", "60"]
    assert (refused.status_code, refused.json()["retryable"]) == (429, True)
    assert 0 < refused.json()["backoff_ms"] / 1000 <= int(refused.headers["Retry-After"]) <= 60
    sandbox.advance(int(refused.headers["Retry-After"]))
    assert cat.send("GET", "apps").is_success


@pytest.mark.parametrize(("status", "kind"), [(423, "resource_locked_error"), (503, "server_error")])
def test_faults_have_revenuecats_bodies(sandbox, cat, status, kind):
    sandbox.fault("status_after", status=status)
    error = cat.send("POST", "entitlements", lookup_key="pro", display_name="Pro").json()
    assert (error["type"], error["retryable"], "backoff_ms" in error) == (kind, True, status == 423)
    assert len(sandbox.revenuecat()["entitlements"]) == 1
