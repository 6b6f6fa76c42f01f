"""What must hold for every run, however it ended."""

from toolglass import Run


def results(run):
    return [message.content for message in run.messages if message.role == "tool"]


def observations(run):
    return [step for step in run.steps if step.kind == "observation"]


def check_whole(run):
    """Every call id is unique and has exactly one result, in order, in the messages and in the steps."""
    ids, waiting = [], []
    for message in run.messages:
        if message.role == "tool":
            assert message.tool_call_id == waiting.pop(0)
        else:
            assert not waiting
            waiting = [call.id for call in getattr(message, "tool_calls", ())]
            ids += waiting
    assert not waiting and all(ids) and len(set(ids)) == len(ids)
    shown = [action.call_id for action in run.actions]
    assert shown == ids[len(ids) - len(shown) :]
    assert shown == [step.call_id for step in observations(run)] + [call.id for call in run.pending]
    assert Run.from_json(run.to_json()).steps == run.steps
    return run
