"""The pages of the app: one package each, with its state apart from its view."""
