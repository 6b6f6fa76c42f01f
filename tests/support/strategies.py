"""Hypothesis strategies for JSON as models write it."""

from hypothesis import strategies as st

awkward_text = st.text(st.sampled_from([*"{}[]\"'\\,: \n`a1苏😀", "\u2028"]), max_size=8) | st.sampled_from(
    ["True", "None", "null", ",}", "12", "</tool_call>"]
)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | awkward_text,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(awkward_text | st.just("value"), inner, max_size=3),
    max_leaves=6,
)
json_objects = st.dictionaries(awkward_text, json_values, max_size=3)
