"""Judges an apply by what each customer pays on each day, before and after it. It uses nothing of storeplan."""

from dataclasses import dataclass
from decimal import Decimal

from money.books import PLACES, TRIAL, amount

_NEAR = Decimal("0.08")  # The App Store's price points lie up to a few per cent apart.


@dataclass
class Apply:
    """One product on one store, in one apply."""

    store: str
    wish: object
    before: object
    after: object
    changes: list  # As the plan showed them.
    done: set  # Their addresses, as far as the run reported them done.
    allowed: set
    days: list  # Today first, and last a day after all that is scheduled.
    reconverts: bool
    may_start_late: bool  # The plan said that the store may refuse tomorrow.

    def judge(self):
        for place in PLACES:
            self._regular_price_is_as_shown(place)
            self._sales_are_as_shown(place)
            self._subscribers_pay_as_shown(place)
            self._follows_the_base(place)
            self._remember(place)

    def _rows(self, place, of_sales):
        """Those that could be sent, each with whether its change was carried out."""
        return [
            (row, change["address"] in self.done)
            for change in self.changes
            if not change["blocked"] and (of_sales or change["address"].endswith("/price"))
            for field in change["fields"]
            if field["shape"] == "prices" and not field["blocked"]
            for row in field["detail"]
            if row["territory"] == place and bool(row.get("sale")) == of_sales
        ]

    def _plain(self, book, place, when):
        """The regular price. None where an App Store schedule may have a sale in its place."""
        if book.keeps_sales_apart:
            return book.regular(place, when)
        return None if any(sale.covers(when) for sale in self.wish.sales.values()) else book.charged(place, when)

    def _regular_price_is_as_shown(self, place):
        row, done = next(iter(self._rows(place, of_sales=False)), (None, False))
        today = self._plain(self.before, place, self.days[0])
        if row and today:
            assert amount(row["old"]) == today, ("the plan has another price of today", place, row, today)
        for when in self.days:
            was, now = (self._plain(book, place, when) for book in (self.before, self.after))
            if now is None:
                continue
            shown = amount(row["new"] if when >= (row["start"] or "") else row["old"]) if row else was
            if row and row.get("end") and when >= row["end"]:
                shown = was  # The row is for the days before a price that was scheduled already.
            # A write that is cut off may have taken back what was scheduled, and not have scheduled the new price.
            possible = {shown} if done or not row else {shown, was, amount(row["old"])}
            if row and self.may_start_late and when == self.days[1]:
                possible.add(amount(row["old"]))
            assert now in possible, ("the regular price is not as shown", place, when, now, row)

    def _sales_are_as_shown(self, place):
        for row, done in self._rows(place, of_sales=True):
            for when in self.days:
                if done and row["new"] and (row["start"] or "") <= when < row["end"]:
                    price, shown = _lowest(self.after, place, when), amount(row["new"])
                    if self.store == "play":  # A share off follows the regular price, which may wait for its day.
                        shown *= self.after.regular(place, when) / amount(row["usual"])
                    assert price != TRIAL and abs(price - shown) <= 2 * _unit(place), (place, when, price, row)
        if not any(not change["blocked"] for change in self.changes):
            for when in self.days:
                assert _lowest(self.after, place, when) == _lowest(self.before, place, when), ("unplanned", place, when)

    def _subscribers_pay_as_shown(self, place):
        row, done = next(iter(self._rows(place, of_sales=False)), ({}, False))
        for when in self.days:
            was, now = (book.subscribers(place, when) for book in (self.before, self.after))
            for today in was:
                pays = now.get(today, self.after.regular(place, when))
                started = when >= (row.get("start") or "")
                where = place, when, today, pays, row
                if pays not in (was[today], today):
                    assert "migrate" in self.allowed, ("subscribers are reached without `migrate`", *where)
                    assert row.get("existing") == "migrate" and started, ("the plan did not move them", *where)
                    assert pays == amount(row["new"]), ("they pay another price than shown", *where)
                    named = today in map(amount, [row["old"], *row.get("older", ())])
                    assert named or row.get("older_unknown"), ("the plan did not name their price", *where)
                    if named and abs(pays / today - 1) > Decimal("0.5"):
                        assert "price-jump" in self.allowed, ("a jump was not approved", *where)
                if done and row.get("existing") != "migrate":
                    assert pays == today, ("they were to keep their price", *where)
                elif done and today == amount(row["old"]) and not (self.may_start_late and when == self.days[1]):
                    assert pays == (amount(row["new"]) if started else today), ("they were to be moved", *where)

    def _remember(self, place):
        prices = (self._plain(self.before, place, when) for when in self.days)
        self.wish.ever_charged[self.store, place] |= set(filter(None, prices))

    def _follows_the_base(self, place):
        """The App Store converts a purchase's price by itself, at the rates of the day."""
        if self.reconverts or place in self.wish.pins or not self.before.keeps_sales_apart:
            return
        today, last = self.days[0], self.days[-1]
        base_was, base_is = self.before.regular("US", last), self.after.regular("US", last)
        if base_is != base_was and base_is > self.before.regular("US", today):
            assert self.after.regular(place, last) >= self.before.regular(place, today), ("a rise lowered", place)


def assert_as_wished(store, wish, book, days):
    """What "No changes" has to mean."""
    last = days[-1]
    for place, price in wish.fixed().items():
        assert _regular(book, place, last) == price, ("the price is not the manifest's", place)
    if (store, wish.key) == ("apple", "pro"):
        _assert_schedule(wish, book, days)
    for place in PLACES:
        for when in days:
            _assert_offer(store, wish, book, place, when, days)


def _assert_schedule(wish, book, days):
    today, last = days[0], days[-1]
    for place in wish.fixed():
        old, new = book.regular(place, today), book.regular(place, last)
        if old != new and wish.start and wish.start > days[1]:
            assert min(when for when in days if book.regular(place, when) == new) == wish.start, ("another day", place)
        if new > old and wish.choice:
            assert book.subscribers(place, last)[old] == (new if wish.choice == "migrate" else old), ("who", place)


def _assert_offer(store, wish, book, place, when, days):
    sale, price = wish.sale_on(when), _lowest(book, place, when)
    if not sale:
        expected = [TRIAL] if wish.trial else []
        assert book.offers(place, when) == expected, ("an offer outside a sale", place, when, book.offers(place, when))
        if not book.keeps_sales_apart:
            assert price in (_regular(book, place, each) for each in _ordinary(wish, days)), (place, when, price)
        return
    assert len(book.offers(place, when)) == book.keeps_sales_apart, ("not one offer", place, when)
    # A sale is a share of the regular price on its first day, which may be gone by now.
    usual = {_regular(book, place, each) for each in _ordinary(wish, days)}
    if book.keeps_sales_apart:
        usual |= {book.regular(place, each) for each in days}
        assert price != TRIAL and price < book.regular(place, when), ("the sale saves nothing", place, when)
    targets = [each * (100 - sale.percent) / 100 for each in usual | wish.ever_charged[store, place]]
    assert any(abs(price / each - 1) < _NEAR for each in targets), ("not the share", place, when, price, targets)


def _ordinary(wish, days):
    return [when for when in days if not any(sale.covers(when) for sale in wish.sales.values())]


def _regular(book, place, when):
    return book.regular(place, when) if book.keeps_sales_apart else book.charged(place, when)


def _lowest(book, place, when):
    """What a new customer pays first."""
    offers = book.offers(place, when)
    return min(offers, key=lambda each: (each == TRIAL, each)) if offers else _regular(book, place, when)


def _unit(place):
    """Google Play rounds a share off by itself."""
    return 1 if place == "JP" else Decimal("0.01")
