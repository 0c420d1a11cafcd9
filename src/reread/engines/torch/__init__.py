"""Engines that run a network in torch. They need the `train` extra."""
