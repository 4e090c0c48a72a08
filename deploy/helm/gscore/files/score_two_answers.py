"""`helm test`: a right answer must get full marks, through all four services."""

import os
import sys

import gscore

DEFINITION = "物体保持原有运动状态的性质。"
ITEMS = [
    {"type": "term", "reference": DEFINITION, "answer": DEFINITION},
    {"type": "arithmetic", "question": "6×7=", "final_answer": "42", "answer": "42"},
]

with gscore.Client(
    os.environ["GSCORE_SERVER"],
    token=os.environ["GSCORE_TOKEN"],
    ca_file=os.environ.get("GSCORE_TLS_CA"),
    retry_seconds=120,
) as client:
    scores = client.score(ITEMS)

print(scores.signature)
if not all(score.gscore and score.gscore > 0.99 for score in scores):
    sys.exit(f"expected full marks: {[score.to_dict() for score in scores]}")
