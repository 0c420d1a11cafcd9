"""How much time and memory reread takes, alone and against its peers."""
