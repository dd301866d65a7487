"""The database: documents, collections, builds, jobs and keys. Everything else can be rebuilt from it."""
