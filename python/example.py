"""Find the rings in generated shop data, join them back to the sign-ups, and group the accounts that pay each other."""

import os
import subprocess
import tempfile

import pandas as pd

import ringfinder

with tempfile.TemporaryDirectory() as data:
    program = os.environ.get("RINGFINDER") or "ringfinder"
    subprocess.run([program, "generate", "rings", "--accounts", "2000", "--out", data], check=True)
    # Left to itself, pandas would take the leading zeros off the phone numbers.
    signups = pd.read_csv(f"{data}/signups.csv", dtype={"phone": str}, parse_dates=["signup_time"])
    logins = pd.read_csv(f"{data}/logins.csv", parse_dates=["login_time"])
    transfers = pd.read_csv(f"{data}/transfers.csv", parse_dates=["time"])
    truth = pd.read_csv(f"{data}/truth.csv")

    # Frames and files mix. Roles are guessed, except where a Table gives them.
    run = ringfinder.find(
        signups, logins, f"{data}/orders.csv",
        ringfinder.Table(transfers, "transfers", account="payer", counterparty="payee", time="time", amount="amount"))

strong = run.rings[run.rings["grade"] == "strong"]
print(strong[["rank", "score", "size", "kind", "at_risk"]].to_string(index=False))

members = run.members[run.members["ring"].isin(strong["ring"])]
members = members.merge(signups.assign(account=ringfinder.ids(signups["account_id"])), on="account")
print(f"\n{members['account'].isin(truth['account']).sum()} of their {len(members)} members were planted.")
print("They signed up through:", members["channel"].value_counts().to_dict())

payments = transfers[["payer", "payee"]].set_axis(["source", "target"], axis="columns")
communities = ringfinder.detect(payments, method="leiden")
scores = ringfinder.score(communities, graph=payments)
print(f"\nThe payments form {scores.at[0, 'communities']} communities, of modularity {scores.at[0, 'modularity']:.2f}.")
