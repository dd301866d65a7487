"""Made-up tickets on a few plainly different subjects."""

import random

SUBJECTS = {
    "network": "vpn tunnel connection drops router wireless gateway latency firewall ethernet",
    "printing": "printer toner paper jam cartridge scanner duplex tray spooler smudge",
    "accounts": "password login locked reset username expired token signin credentials profile",
    "billing": "invoice payment refund charge receipt subscription card price discount overdue",
}


def tickets(count=60, seed=0):
    """Ticket `T-n` is in the n-th queue, cyclically, has a date in 2026, and alone holds the word `ref{n}x`."""
    rng = random.Random(seed)
    made = []
    for number in range(count):
        queue = list(SUBJECTS)[number % len(SUBJECTS)]
        words = SUBJECTS[queue].split()
        made.append(
            {
                "id": f"T-{number}",
                "title": " ".join(rng.sample(words, 3)),
                "text": f"{' '.join(rng.choices(words, k=12))} ref{number}x",
                "answer": f"Answer {number}" if number % 2 else None,
                "date": f"2026-{1 + number // 28 % 12:02}-{1 + number % 28:02}T09:30:00Z",
                "metadata": {"queue": queue, "number": number},
            }
        )
    return made
