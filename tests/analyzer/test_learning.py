from morphpiece.analyzer import learning


def test_the_order_of_a_set_of_edits_changes_no_byte(monkeypatch):
    spellings = {"íc": "#en", "íz": "#o", "iza": "#mos", "izar": "#se"}
    entries = [
        (stem + surface + last[1:], (stem, "#izar", last))
        for stem in ("real", "moral", "legal", "total", "local", "final")
        for surface, last in spellings.items()
    ]
    counts = learning._Counts(entries)
    monkeypatch.setattr(learning, "_Counts", lambda _: counts)
    edits, learned = sorted(counts.left_edits["#izar"]), []
    for order in (edits, edits[::-1]):
        counts.left_edits["#izar"] = order
        learned.append(learning.learn_transducer(entries))
    assert learned[0] == learned[1]
