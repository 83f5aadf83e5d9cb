"""Columns that identify people are left out, and real categories are not."""

import pytest

RARE_NAMES = ["Oda Brekke", "Tuva Lie", "Ugo Neri", "Ife Okoro", "Noor Aziz", "Pia Wirth"]


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("v", ["oda@example.org", "Ugo <ugo@example.org>", "nobody"], "e-mail"),
        ("v", ["+44 20 7946 0958", "(415) 555-0123", "415-555-0188"], "phone"),
        ("Telefon", ["030 123456", "0171/2345678"], "phone"),
        ("mobile_no", ["07700900123", "07700900456"], "phone"),
        ("phone", ["5551234", "25551234"], "phone"),
        ("name", RARE_NAMES, "names"),
        ("name", ["Client 1 Jones", "Client 2 Jones"], "names"),
        ("account manager", RARE_NAMES, "names"),
        ("CustomerName", RARE_NAMES[:2], "names"),
        ("Nachname", ["Brekke", "Wirth"], "names"),
        ("ФИО", ["Орлов П. С.", "Зуева А. И."], "names"),
        (
            "名前",
            ["佐藤 太郎", "鈴木 花子", "高橋 健", "田中 さくら", "伊藤 翔", "渡辺 愛"],
            "names",
        ),
        ("姓名", ["欧阳明", "司马青"], "names"),
        ("v", ["mary okoro", "LIE, PETER", "Ugo Rossi", *RARE_NAMES], "names"),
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
