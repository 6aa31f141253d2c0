"""What an app sells on the App Store: products, prices, availability and offers.

`declared*.py` turn the manifest into wants, and `kinds.py` lists the kinds. Apple keeps prices in three ways. For each,
one file reads what the store has, one works out what it should have, and one sends that:

                       The kind               Reads                  Works out          Sends
An app or a purchase   schedules              schedule_timeline      schedule_plan      schedules
A subscription         subscription_prices    subscription_timeline  subscription_plan  subscription_writes
Introductory offers    introductory           intro_timeline         intro_plan         intro_writes

All three use `points` (from an amount to Apple's price point), `timelines` (the store's rows) and `shop` (finding a
product). The rules that hold on any store are in `model/paying`. `pulling` writes a first manifest.

The "base" is the territory of the manifest's `price`. Apple "converts" or "derives" the other territories' prices from
it, except for those that are "pinned" under `prices`. The "standing offer" is the introductory offer that holds
whenever there is no sale.
"""
