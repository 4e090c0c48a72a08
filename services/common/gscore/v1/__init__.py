"""Stubs generated from protos/gscore/v1 by `make stubs`."""
