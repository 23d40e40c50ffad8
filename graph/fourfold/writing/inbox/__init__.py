"""The queue of webhook deliveries, and the record of which findings have been announced."""
