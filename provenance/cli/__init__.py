"""The command line. Its modules import workflows inside each command, so that --help starts fast."""
