"""The mathparse service: finds and judges the final answer of a maths solution."""
