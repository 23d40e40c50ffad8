"""The checks that `fourfold doctor` runs on the store and on the set-up around it."""
