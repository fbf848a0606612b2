"""The parts of the Photos, Breakdown and Compare pages."""
