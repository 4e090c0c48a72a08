"""The judge model behind `correctness`: what it is asked, how its replies are read, and what they cost."""
