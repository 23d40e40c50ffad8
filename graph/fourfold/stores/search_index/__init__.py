"""One domain's passages in memory, where searching them takes no round trip."""
