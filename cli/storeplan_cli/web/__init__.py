"""The small site that the stores ask an app to have."""
