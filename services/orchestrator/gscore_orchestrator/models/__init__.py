"""Asks one model, with its throttle and retries."""
