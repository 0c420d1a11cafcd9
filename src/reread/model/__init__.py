"""Token layouts, the prefix tree, and one network for each family of backbones."""
