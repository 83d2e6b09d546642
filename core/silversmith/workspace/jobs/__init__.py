"""A durable queue of long work, which runs in processes of its own."""
