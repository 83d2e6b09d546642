"""The Silversmith web app."""
