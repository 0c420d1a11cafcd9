"""Which sentences an option reads: from its passage, or from a corpus."""
