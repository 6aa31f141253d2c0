"""What `export` and `prices export` write."""
