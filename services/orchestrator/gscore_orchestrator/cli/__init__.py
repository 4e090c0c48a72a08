"""The `gscore` command. Commands import their work on use, so that `--help` is quick and needs no extra."""
