"""Shows scores as text, tables and a chart."""
