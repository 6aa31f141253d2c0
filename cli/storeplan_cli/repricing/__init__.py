"""What the `prices` commands share, and those of them that are neither an import nor an export."""
