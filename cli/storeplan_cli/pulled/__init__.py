"""Arranges what `pull` has read as a manifest would declare it."""
