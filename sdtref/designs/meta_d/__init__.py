"""Meta-d′ and the M-ratio."""
