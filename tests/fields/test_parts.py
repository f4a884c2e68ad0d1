from seamline.domain.values import Handle
from seamline.rules.schemas.exchanges import PART, parts_in


def test_a_part_that_nested_objects_share_is_found_once():
    value = Handle(PART, {}, None, None, "the part")
    for _ in range(5):
        value = Handle("wrapper", {"left": value, "right": value}, None, None)
    assert list(parts_in(value)) == [("the part", ())]
