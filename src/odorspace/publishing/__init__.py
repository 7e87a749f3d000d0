"""The top layer: chapters, the book, single runs, sweeps and reports."""
