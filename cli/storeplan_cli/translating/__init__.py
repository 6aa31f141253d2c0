"""The translators' sheet: every text of the listings and products, out to CSV or xlsx and back."""
