import pytest

from benchmarks import results


@pytest.mark.parametrize("path", results.docs(), ids=lambda path: path.name)
def test_the_docs_show_the_stored_results(path):
    text = path.read_text("utf-8")
    assert results.filled(text) == text, "run python -m benchmarks.results"


def test_storing_a_table_rewrites_its_place_alone(tmp_path, monkeypatch):
    doc = tmp_path / "doc.md"
    doc.write_text("Before\n<!-- table: speed -->\n| stale |\n<!-- end -->\nAfter\n")
    monkeypatch.setattr(results, "STORED", tmp_path / "results")
    monkeypatch.setattr(results, "docs", lambda: [doc])
    results.store("speed", [{"Run": "one", "Ratio": 2.5}, {"Run": "two"}])
    table = "| Run | Ratio |\n| --- | --- |\n| one | 2.5 |\n| two |  |\n"
    assert doc.read_text() == f"Before\n<!-- table: speed -->\n{table}<!-- end -->\nAfter\n"
