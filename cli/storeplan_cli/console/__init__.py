"""The steps that only a store's console can do."""
