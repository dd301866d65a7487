"""Stories and incidents."""

from nearkin.api import routing

router = routing.router("events")
