"""The public Python names: argument checks around the workflows that commands and pages use."""
