import runpy

from harness import ROOT


def test_the_fanout_example(capsys):
    runpy.run_path(str(ROOT / "examples/fanout.py"))
    first, resumed = capsys.readouterr().out.splitlines()
    assert first.startswith("{'stock': 'in stock', 'fraud': AgentError(agent='fraud', code='raised'")
    assert resumed == "{'customs': 'declared for JP'}"
