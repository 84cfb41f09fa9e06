"""The theory: one Cypher file a rule, the kinds of fact, and the schedules."""
