"""Averages, intervals, the paired test, the gate and agreement. No files and no HTML."""
