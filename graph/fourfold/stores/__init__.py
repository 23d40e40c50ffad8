"""One interface that speaks notes and links, and the databases behind it."""
