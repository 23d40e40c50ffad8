"""Stores webhook deliveries, turns them into notes, and posts new findings to a chat."""
