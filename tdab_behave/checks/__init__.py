"""The registry of sentences, and the checks behind them."""
