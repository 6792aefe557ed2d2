def test_a_fan_out_step_runs_as_a_node(output_of):
    assert output_of("fanout_in_langgraph.py") == "{'words': 4, 'urgency': 'high'}\n"
