"""One module for each family of formats. Each imports only the library that it needs."""
