"""One router for each feature. `nearkin.api.application` lists them."""
