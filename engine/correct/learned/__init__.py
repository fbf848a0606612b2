"""The learned corrections: `auto`, and `content`, which adds pretrained features."""
