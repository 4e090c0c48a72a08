"""Has stored evaluations worked on, here or in Kubernetes."""
