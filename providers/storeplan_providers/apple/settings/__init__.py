"""What needs no App Review: pre-orders, accessibility declarations and analytics. Webhooks are in `plain`."""
