"""Role watermarks: keys, the two schemes, marking and decoding. Pure numpy, with no I/O and no torch."""
