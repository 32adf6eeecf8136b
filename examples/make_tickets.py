"""Write tickets.csv: simulated support requests on four subjects."""

import csv
from pathlib import Path

import numpy as np

SUBJECTS = [
    (
        ["charged twice", "billed wrongly", "refund missing", "payment declined", "overcharged"],
        ["invoice", "card", "receipt", "bank statement", "subscription fee"],
    ),
    (
        ["arrived late", "never delivered", "arrived damaged", "stuck in transit", "lost"],
        ["parcel", "package", "courier", "tracking number", "shipment"],
    ),
    (
        ["locked out", "cannot sign in", "reset fails", "access denied", "expired"],
        ["password", "login", "username", "account", "verification code"],
    ),
    (
        ["crashes", "freezes", "very slow", "will not open", "blank screen"],
        ["app", "update", "phone", "tablet", "latest version"],
    ),
]
OPENINGS = ["Hello,", "Hi,", "Please help:", "Urgent:", "Again:", ""]

rng = np.random.default_rng(0)
with Path(__file__).with_name("tickets.csv").open("w", newline="", encoding="utf-8") as file:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(["ticket_id", "channel", "body"])
    for number, subject in enumerate(rng.choice(4, 400, p=[0.35, 0.3, 0.2, 0.15]), 1001):
        troubles, things = (rng.choice(words, 2, replace=False) for words in SUBJECTS[subject])
        body = f"{rng.choice(OPENINGS)} {things[0]} {troubles[0]}, and {things[1]} {troubles[1]}"
        writer.writerow([number, rng.choice(["mail", "chat", "phone"]), body.strip()])
