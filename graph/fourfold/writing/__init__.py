"""The write path: validate, store, embed, judge, commit."""
