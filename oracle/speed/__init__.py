"""The speed benchmark. It reads memory and CPU time from /proc, so it runs on Linux only."""
