"""What `import` and `prices import` read."""
