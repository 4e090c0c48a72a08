"""The scoring API, over gRPC and HTTP."""
