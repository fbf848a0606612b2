"""The names by which the study's network stage imports the classic features."""

from .classic import CLASSIC, LOCAL_FEATURES, classic_features

__all__ = ["LOCAL_FEATURES", "VERSION", "describe"]

VERSION = CLASSIC.version
describe = classic_features
