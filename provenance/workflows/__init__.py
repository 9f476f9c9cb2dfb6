"""The jobs that front ends call. They join the store to the engines and hold no user interface."""
