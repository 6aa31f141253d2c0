"""The one way in which a user's files are changed: place each edit, verify it on a copy, and commit all or nothing."""
