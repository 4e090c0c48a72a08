"""The ngram service: BLEU-4, ROUGE-2, chrF and coverage of text pairs."""
