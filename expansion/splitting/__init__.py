"""Parts for training, development and testing that give nothing of each other away."""
