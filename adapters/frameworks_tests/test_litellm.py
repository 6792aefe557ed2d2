def test_the_example_runs(output_of):
    assert output_of("on_litellm.py") == "Order 17 of Ada has shipped.\n"
