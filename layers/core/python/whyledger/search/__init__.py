"""One index over everything that can be recalled, searched by words and by meaning."""
