"""The ngram service: BLEU-4, ROUGE-2 and chrF of text pairs."""
