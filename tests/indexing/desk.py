"""A seeded, model-written help desk of one-line tickets, whose ids begin with their subject."""

import random

from nearkin_engine.records import Record

SUBJECTS = {
    "printer": ["the printer jams", "paper is stuck in the printer", "the printer tray grabs no paper"],
    "vpn": ["the vpn drops", "my vpn tunnel disconnects", "the vpn client loses its tunnel"],
    "password": ["my password expired", "the login rejects my password", "I forgot the login password"],
    "monitor": ["the monitor flickers", "my screen goes black", "the monitor screen shows stripes"],
    "invoice": ["the invoice total is wrong", "we were billed twice", "the invoice billed the wrong total"],
    "badge": ["my badge opens no door", "the door reader ignores my badge", "the badge reader blinks red"],
}
WHEN = ["today", "since the update", "every morning", "after lunch", "at home", "on the third floor", "once more"]


def desk(wrap=lambda text, rng: text):
    rng = random.Random(0)
    tickets = [(subject, f"{line} {when}.") for subject, lines in SUBJECTS.items() for line in lines for when in WHEN]
    return [
        Record(f"{subject}-{change}", change, "", wrap(text.capitalize(), rng))
        for change, (subject, text) in enumerate(tickets, 1)
    ]


def subjects(hits):
    return {hit.id.partition("-")[0] for hit in hits}
