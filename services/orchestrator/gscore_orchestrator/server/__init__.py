"""What `gscore serve` runs: the APIs, the pages, question sets, jobs and the leaderboard."""
