"""Answers to the statistical questions that rules ask."""
