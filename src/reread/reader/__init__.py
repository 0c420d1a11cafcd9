"""Loading a reader, answering with it, resuming, and saving it."""
