"""An in-memory index of one domain's passages, so that a search takes no round trip."""
