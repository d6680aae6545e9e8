"""Grading on Dask: the client, what runs in each worker, and the judges that a worker starts."""
