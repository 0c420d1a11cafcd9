"""What the benchmarks share: records, commands, data, timing, and the way that figures are written."""
