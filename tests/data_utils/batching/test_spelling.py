from sdp_gnn.data_utils.batching.featurizer import respell

PENN = "`` He ca N'T -LRB- yet -RRB- -- O'Neil 's ... ''".split()  # noqa: SIM905
CURLY = "“ He ca N’T ( yet ) – O'Neil ’s … ”".split()  # noqa: SIM905


def lower(forms):
    return {form.lower() for form in forms}


def test_forms_take_the_spelling_that_is_known():
    assert respell(PENN, lower(CURLY)) == CURLY
    assert respell(CURLY, lower(PENN)) == PENN


def test_known_forms_and_those_with_no_known_spelling_stay():
    assert respell(PENN, lower(PENN + CURLY)) == PENN
    assert respell(PENN, set()) == PENN


def test_straight_quotes_open_and_close_in_turn():
    assert respell(['"', "a", '"', '"'], {"“", "”"}) == ["“", "a", "”", "“"]
    assert respell(["“", "”"], {'"'}) == ['"', '"']
