"""A lossless, morphology-aware tokenizer."""
