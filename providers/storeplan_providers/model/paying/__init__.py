"""Who pays what, where and from when. Nothing here knows a store, reads a clock or sends a request.

calendar   What a store charges in one territory over time, and what existing subscribers still pay
moves      What a change does to that: the rows of a plan, and the approvals that they need
repricing  The rules for a new regular price
offers     An offer's price in each territory, as a share of the regular price there
sales      Which sales are coming, running or overdue, and the standing offer around them
rates      A policy's exchange rates against the store's own
source     What a store's price kinds tell commands such as `prices export --live`

Amounts are canonical money (`39.99 USD`), territories have two letters, and days are `2027-03-01`.
"""
