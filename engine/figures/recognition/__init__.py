"""Figures and sentences for the 2003 paper: errors, surviving features and detectors."""
