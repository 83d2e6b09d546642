"""The Consensus page."""
