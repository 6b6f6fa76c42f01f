import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolglass import ToolError
from toolglass.builtin import maps
from toolglass.builtin.maps_kit import great_circle
from toolglass.builtin.places import Place
from toolglass.core.language import speaking

find, measure = maps()


async def test_the_chosen_place_and_its_namesakes_are_named(services):
    assert (await find("Paris")).text == (
        "Paris, Île-de-France, France: latitude 48.8534, longitude 2.3488, population 2138551\n"
        "Other matches: Paris, Texas, United States (33.6609, -95.5555)"
    )


async def test_beijing_to_shanghai(services):
    with speaking("zh"):
        text = (await measure("北京", "上海")).text
    assert text == (
        "北京市，北京，中国（39.9075, 116.3972） → 上海，上海市，中国（31.2222, 121.4581）："
        "直线距离 1068 公里，起始方位角 153°（东南）"
    )


@pytest.mark.parametrize(
    ("origin", "destination", "ending"),
    [
        ("0, 0", "90, 0", "10008 km (6218 miles) in a straight line, initial bearing 0° (north)"),
        ("0，179.5", "(0, -179.5)", "111 km (69 miles) in a straight line, initial bearing 90° (east)"),
        ("10, 20", "10 20", "0.000 km (0.000 miles) in a straight line"),
        ("10, 20", "-10, -160", "20015 km (12437 miles) in a straight line"),
    ],
)
async def test_coordinates_need_no_service(origin, destination, ending):
    assert (await measure(origin, destination)).text.endswith(ending)


@pytest.mark.parametrize(("origin", "cause"), [("116.4, 39.9", "latitude"), ("Atlantis", "No place"), ("", "name")])
async def test_a_bad_place(services, origin, cause):
    with pytest.raises(ToolError, match=cause):
        await measure(origin, "0, 0")


points = st.builds(Place, st.just(""), st.floats(-90, 90), st.floats(-180, 180))


@given(points, points, points)
def test_distance_is_a_metric(a, b, c):
    assert great_circle(a, b)[0] == pytest.approx(great_circle(b, a)[0], abs=1e-6)
    assert great_circle(a, c)[0] <= great_circle(a, b)[0] + great_circle(b, c)[0] + 1e-6
