from support import ROOT

import id3gen

CHURN = ROOT / "examples" / "churn"


def test_a_rules_file_carries_the_cutoff_into_a_revision(tmp_path):
    first = id3gen.train(CHURN / "march.csv", risk_bands=True).with_cutoff(0.2)
    first.save(tmp_path / "first.rules")
    text = (tmp_path / "first.rules").read_text("utf-8")
    assert "; cutoff 0.2\n" in text and "if at least 20% of its rows" in text
    from_text, from_model = (
        id3gen.train(CHURN / "april.csv", rules=rules, revise=True)
        for rules in (tmp_path / "first.rules", first)
    )
    assert from_text.fingerprint == from_model.fingerprint
    assert "; cutoff 0.2\n" in from_text.emit("text")


def test_the_header_claims_no_cutoff_that_the_rules_do_not_follow(tmp_path):
    first = id3gen.train(CHURN / "march.csv", risk_bands=True).with_cutoff(0.2)
    (tmp_path / "p.rules").write_text(first.emit("text").replace("cutoff 0.2", "cutoff 90%"))
    counted = id3gen.train(CHURN / "march.csv", rules=tmp_path / "p.rules").emit("text")
    assert "; cutoff 0.9\n" in counted and "if at least" not in counted
