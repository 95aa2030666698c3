"""Read the target columns as positions and scores, however the file writes its rankings."""
