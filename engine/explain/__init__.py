"""Views of a run's record for people: summaries, proofs, replays and comparisons."""
