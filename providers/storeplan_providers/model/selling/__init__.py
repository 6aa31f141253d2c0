"""Reads and checks what a manifest sells, into the classes of `model/catalogue.py`. `model/products.py` is the way in.

`pulling`, `pairing` and `joining` go the other way: they write the products of a first `pull`.
"""
