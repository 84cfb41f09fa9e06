"""Runs rules to a fixpoint, and everything that feeds a run or reads its result."""
