"""Imports of files and webhooks' bodies."""

from nearkin.api import routing

router = routing.router("documents")
