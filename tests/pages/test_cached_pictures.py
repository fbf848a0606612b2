import re

import pytest

from eigenregions.engine.workflows.data.datasets import remove_dataset
from tests.pages.test_addresses import copied, opened  # noqa: F401


def pictures(url, address):
    html = " ".join(part.proto.body for part in opened(url, **address).get("html"))
    return set(re.findall(r'src="(data:image/[^"]+)"', html))


@pytest.mark.parametrize(
    ("url", "address"),
    [("photos", {"run": "2"}), ("compare", {"run": "2", "against": "1"}), ("data", {})],
)
def test_pictures_that_a_page_has_cached_go_with_their_data_set(copied, url, address):  # noqa: F811
    before = pictures(url, address)
    assert before
    remove_dataset(copied, "north")
    assert not before & pictures(url, address)
