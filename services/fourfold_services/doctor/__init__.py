"""What `fourfold doctor` looks at: the store, and the set-up around it."""
