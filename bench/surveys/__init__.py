"""Further measurements, each with a script of its own."""
