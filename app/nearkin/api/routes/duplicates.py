"""Groups of duplicates."""

from nearkin.api import routing

router = routing.router("search")
