"""The neural networks of `deep` and `auto`: their inputs, their losses, and their training."""
