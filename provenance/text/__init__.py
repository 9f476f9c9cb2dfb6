"""Text as words: pure functions shared by the generator, the decoder and the log matcher."""
