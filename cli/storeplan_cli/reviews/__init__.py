"""`storeplan reviews`: list customer reviews, draft replies in a file, and send them."""
