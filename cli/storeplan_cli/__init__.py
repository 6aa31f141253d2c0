"""Every command. It may know both the engine and the providers, and nothing imports it."""
