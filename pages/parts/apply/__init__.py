"""The parts of the Classify and Correct pages."""
