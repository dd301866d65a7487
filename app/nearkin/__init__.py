"""The service: API, command line, database, file readers, jobs, keys and the browser page."""
