"""How well the tools on top of a reader work: evidence, abstaining, the audit and the quiz."""
