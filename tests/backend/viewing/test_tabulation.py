import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from gymdeck_backend.viewing.tabulation import csv_lines


@given(st.lists(st.floats(), max_size=5))
def test_every_number_reads_back_exactly_and_the_prefix_stays_as_it_is(values):
    text = csv_lines(np.arange(len(values)), np.array(values), prefix=b"NaN ],[ Infinity;")
    lines = [line.removeprefix("NaN ],[ Infinity;") for line in text.decode().splitlines()]
    assert [line.split(",")[0] for line in lines] == list(map(str, range(len(values))))
    assert [repr(float(line.split(",")[1])) for line in lines] == list(map(repr, values))
