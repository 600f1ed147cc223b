"""How things look: the style of figures, tables, sentences and the page. It knows no feature."""
