"""Turns files into questions and answers, and writes submissions."""
