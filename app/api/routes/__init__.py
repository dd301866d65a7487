"""One router for each feature. `app.api.application` lists them."""
