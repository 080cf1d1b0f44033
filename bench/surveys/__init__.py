"""Further questions to the corpus, each with a table of its own."""
