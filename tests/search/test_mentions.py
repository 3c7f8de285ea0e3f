from tellwise.search.mentions import Mentions, Wanted

WANTED = (Wanted.of("bicycle", 3), Wanted.of("lantern", 2))


def test_a_thing_earns_its_worth_once_by_any_of_its_names():
    worth = Mentions(WANTED).worth
    assert worth("A man with") == 0
    assert worth("A bike and two bicycles near") == 3
    assert worth("Two lanterns and a bike") == 5


def test_a_name_half_written_earns_its_worth_only_while_it_may_be_finished():
    assert Mentions(WANTED).worth("A lan") == 2
    assert Mentions(WANTED).worth("A lan with") == 0


def test_things_beyond_the_allowance_are_counted():
    mentions = Mentions((), {"person": 2, "dog": 1})
    assert mentions.excess("A man and a woman with a dog") == 0
    assert mentions.excess("A dog, a puppy and a kite") == 2
    assert mentions.worth("A kite") < 0
