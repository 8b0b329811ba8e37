"""A vector for each word of a sentence: from a pretrained encoder, or from what there is."""
