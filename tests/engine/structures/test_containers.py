import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from phrasemine_app.engine.contract import codec
from phrasemine_app.engine.structures.arrays import bounds_of
from phrasemine_app.engine.structures.hierarchy import Hierarchy
from phrasemine_app.engine.structures.ragged_array import RaggedArray

seeded = settings(derandomize=True, max_examples=60, deadline=None)


@seeded
@given(st.lists(st.tuples(st.integers(0, 5), st.none() | st.lists(st.integers(1, 99)))))
def test_a_ragged_array_holds_what_a_dictionary_does_and_nothing_that_was_dropped(steps):
    array, held = RaggedArray.of(np.int32), {}
    for item, values in steps:
        if held.pop(item, None) is not None:
            array.drop([item])
        if values is not None:
            array.put([item], bounds_of(np.array([len(values)])), np.array(values))
            held[item] = values
        array = codec.load(codec.dump(array), RaggedArray)
        sizes, gathered = array.gather(sorted(held))
        assert sizes.tolist() == [len(held[key]) for key in sorted(held)]
        assert gathered.tolist() == [value for key in sorted(held) for value in held[key]]
        assert array.columns[0].sum() == sum(map(sum, held.values()))


homes = st.dictionaries(st.integers(0, 12), st.integers(0, 6))


@seeded
@given(homes, homes, st.sets(st.integers(0, 6)))
def test_a_hierarchy_is_read_in_part_as_it_is_whole(home, earlier, asked):
    hierarchy = Hierarchy({3: 1, 0: None, 1: 0, 2: 0, 4: 1, 5: None, 6: 4}, home)
    below = {
        t: [i for i in sorted(home) if t in hierarchy.lineage(home[i])] for t in hierarchy.parent
    }
    some = hierarchy.members(asked)
    assert {topic: sorted(some[topic]) for topic in asked} == {t: below[t] for t in asked}
    assert [hierarchy.sizes()[topic] for topic in below] == [*map(len, below.values())]
    moved = [item for item in sorted({*home, *earlier}) if home.get(item) != earlier.get(item)]
    assert hierarchy.moved_since(Hierarchy(hierarchy.parent, earlier)) == moved
