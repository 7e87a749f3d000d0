"""Reading a sensory table as people save it, and refusing what could be misread.

A source becomes rows of cells (``sources``), then a table with a header (``table``), then a design
and its ratings (``design``, ``layouts``, ``numbers``), which are then screened.
"""

from odorspace.reading.reader import read_panel

__all__ = ["read_panel"]
