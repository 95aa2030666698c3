"""Learning algorithms on plain arrays. The estimators in `mlplr.rankers` wrap them."""
