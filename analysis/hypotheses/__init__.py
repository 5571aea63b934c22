"""The terms in which a hypothesis is stated. `analysis.claims` judges it."""
