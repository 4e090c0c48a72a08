"""From scores to averages, comparisons and result files."""
