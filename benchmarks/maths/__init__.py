"""The maths judge beside math-verify."""
