"""The Patches page: collect real tissue into a texture library."""
