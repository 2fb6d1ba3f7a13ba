"""The scenarios of scripts/bench.py, and the server, repositories and measurements that they share."""
