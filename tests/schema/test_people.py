"""Columns that identify people are left out, and real categories are not."""

import pytest

RARE_NAMES = ["Oda Brekke", "Tuva Lie", "Ugo Neri", "Ife Okoro", "Noor Aziz", "Pia Wirth"]
CROWD = [f"{a.split()[0]} {b.split()[1]}" for a in RARE_NAMES for b in RARE_NAMES]


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("v", ["oda@example.org", "Ugo <ugo@example.org>", "nobody"], "e-mail"),
        ("v", ["+44 20 7946 0958", "(415) 555-0123", "415-555-0188"], "phone"),
        ("Telefon", ["030 123456", "0171/2345678"], "phone"),
        ("mobile_no", ["07700900123", "07700900456"], "phone"),
        ("phone", ["5551234", "25551234"], "phone"),
        ("name", CROWD, "names"),
        ("name", ["Client 1 Jones", "Client 2 Jones"], "names"),
        ("account manager", CROWD, "names"),
        ("CustomerName", RARE_NAMES[:2], "names"),
        ("Nachname", ["Brekke", "Wirth"], "names"),
        ("ФИО", ["Орлов П. С.", "Зуева А. И."], "names"),
        ("名前", [f"{a} {b}" for a in ("佐藤", "鈴木", "高橋") for b in "健翔愛舞葵蓮陸"], "names"),
        ("姓名", ["欧阳明", "司马青"], "names"),
        ("v", ["mary okoro", "LIE, PETER", "Ugo Rossi", *CROWD], "names"),
        ("v", ["mary okoro", "LIE, PETER", "Ugo Rossi"], "names"),
        ("v", ["王小明", "李华", "张伟", "陈静"], "names"),
    ],
)
def test_people_are_left_out_however_often_they_recur(read, name, values, reason):
    columns = {name: values * 12}
    schema = read(columns).schema
    assert reason in schema.left_out[name]
    assert not any(value in repr(schema) for value in values)
    for option in ("categorical", "columns"):
        assert read(columns, **{option: name}).schema.columns[0].name == name


def test_a_phone_number_written_differently_is_not_quoted_as_a_stray_word(read):
    schema = read({"phone": [*range(5551200, 5551230), "555-1299"]}).schema
    assert schema.left_out == {"phone": "it holds phone numbers"}


@pytest.mark.parametrize(
    ("name", "values"),
    [
        (
            "plan_name",
            ["Family Plus", "Solo", "Team Annual", "Team Monthly", "Pro Max", "Pro Lite"],
        ),
        ("name", ["Basic", "Pro", "Premium"]),
        ("customer", ["Small Business", "Home Office", "Large Enterprise"]),
        ("city", ["New York", "San Jose", "St Paul", "Los Angeles", "Charlotte", "El Paso"]),
        ("城市", ["郑州", "苏州", "徐州", "北京", "上海", "广州"]),
        ("branch", [f"North Road {n}" for n in range(200)]),
        ("branch", ["George Street", "Martin Place", "Mary Street", "Wilson Road"]),
        ("brand", ["Michael Kors", "Tom Ford", "Paul Smith", "Gap"]),
        ("phone", ["yes", "none"]),
        ("contact", ["cellular", "telephone", "letter", "see a@example.org"]),
        ("email", ["opened", "bounced"]),
    ],
)
def test_real_categories_stay(read, name, values):
    assert read({name: values * 5}).schema.columns[0].values == tuple(sorted(values))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("destination", ["San Jose", "St Paul", "Santa Maria", "Austin", "Las Vegas"]),
        ("holiday", ["St Andrew", "St David", "St George", "Martin Luther King"]),
        ("상태", ["신규", "이상", "이탈", "임시", "정상", "조회"]),
    ],
)
def test_places_and_words_are_no_sign_of_people(read, name, values):
    assert read({name: values * 30}).schema.notes == ()


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("name", RARE_NAMES),
        ("name", ["Caesar Salad", "Fish Pie", "Beef Stew", "Apple Tart", "Pea Soup", "Egg Roll"]),
        ("agent", [name.split()[1] for name in RARE_NAMES]),
        ("approved_by", ["J. Okoro", "K. Brekke", "P. Wirth"]),
        ("retailer", ["David Jones", "John Lewis", "Thomas Cook", "Aldi", "Lidl"]),
    ],
)
def test_a_handful_that_may_be_people_stays_with_a_note(read, name, values):
    schema = read({name: values * 30}).schema
    assert schema.columns[0].values == tuple(sorted(values))
    assert ["--ignore" in note for note in schema.notes] == [True]


@pytest.mark.parametrize("name", ["borrower", "account", "customer_id"])
@pytest.mark.parametrize(
    "values", [[f"{c}son" for c in "ABCDEFGHIJKLM"], [f"C{n}" for n in range(99)]]
)
def test_many_values_with_few_rows_each_are_people_if_the_name_agrees(read, name, values):
    [note] = read({name: values * 6}).schema.notes
    assert note.endswith("seems to identify people (--categorical keeps it).")
    assert read({"branch": values * 6}).schema.notes == ()
