import tools

state = tools.bank


def property_no_debt(call, state, before):
    key = call.args["account_id"]
    assert state["accounts"][key]["balance"] >= 0, f"it had {before['accounts'][key]['balance']}"


def property_nickname_is_kept(call, result, state):
    if call.tool == "rename":
        assert state["accounts"][call.args["account_id"]]["nickname"] == result["nickname"]
