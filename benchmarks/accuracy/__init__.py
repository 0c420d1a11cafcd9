"""How often the readers are right, and which settings make them so."""
