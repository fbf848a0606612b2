"""A segmenter's controls, which follow from its typed parameters."""

import math

import streamlit as st

from ....engine.errors import InputError
from ....engine.segmenters.segmenter import Parameter
from ....engine.segmenters.table import SEGMENTERS, SegmenterSpec
from .controls import select, slider
from .text import plain


def typed_spec() -> SegmenterSpec:
    """Draw the choice of a segmenter, and a box for each parameter that takes any valid value."""
    name = st.selectbox("Algorithm", SEGMENTERS, key="typed-segmenter")
    st.caption(plain(SEGMENTERS[name].summary))
    values = {
        p.name: st.number_input(
            plain(p.name),
            p.type(p.valid[0]),
            p.type(p.valid[1]),
            p.type(p.default),
            _step(p),
            "%d" if p.type is int else "%g",
            key=f"typed-{name}-{p.name}",
            help=plain(p.help),
        )
        for p in SEGMENTERS[name].parameters
    }
    return SegmenterSpec.of(name, values)


def slid_spec() -> SegmenterSpec:
    """Draw the choice of a segmenter, and a slider for each parameter, all in the address.

    The address may also give a whole spec as ``segmenter``.
    """
    if (given := st.query_params.get("segmenter", "")) and given not in SEGMENTERS:
        try:
            set_sliders(SegmenterSpec.parse(given))
        except InputError as error:
            st.warning(plain(error))
    name = select("Segmenter", "segmenter", SEGMENTERS, width=300)
    st.caption(plain(SEGMENTERS[name].summary))
    values = {p.name: _slider(f"{name}.{p.name}", p) for p in SEGMENTERS[name].parameters}
    return SegmenterSpec.of(name, values)


def set_sliders(spec: SegmenterSpec) -> None:
    """Make `slid_spec` show `spec`."""
    values = {f"{spec.name}.{key}": str(value) for key, value in spec.values.items()}
    st.query_params.update(values, segmenter=spec.name)


def _slider(key: str, parameter: Parameter) -> float:
    """Span the range that is worth searching, and any valid value that the address has."""
    default = parameter.type(parameter.default)
    try:
        given = parameter.check(st.query_params.get(key, default))
    except InputError:
        given = default
    reach = [parameter.type(value) for value in (*parameter.search, default, given)]
    value = slider(
        plain(parameter.name),
        key,
        min(reach),
        max(reach),
        default=default,
        step=_step(parameter),
        format="%g",
        help=plain(parameter.help),
    )
    return round(value, 9)


def _step(parameter: Parameter) -> float:
    """Return a power of ten that gives some hundreds of steps."""
    low, high = parameter.search
    return 1 if parameter.type is int else 10.0 ** math.floor(math.log10((high - low) / 100))
