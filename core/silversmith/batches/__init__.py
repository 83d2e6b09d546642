"""Run one pure function over many cases, on threads, local processes or a Dask cluster."""
