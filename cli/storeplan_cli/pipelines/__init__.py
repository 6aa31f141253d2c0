"""What `init --ci` writes."""
