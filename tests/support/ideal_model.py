"""Models for testing the scorer: one that does just what a suite expects, and one that follows a table."""

from toolglass.testing import ScriptedModel, call


def _first_accepted(wanted):
    if isinstance(wanted, list):
        return _first_accepted(wanted[0])
    return wanted["min"] if isinstance(wanted, dict) else wanted


def _since_question(request):
    asked = max(place for place, message in enumerate(request.messages) if message.role == "user")
    later = request.messages[asked + 1 :]
    return request.messages[asked].content, sum(message.role == "assistant" for message in later), later


def ideal_model(suite):
    """It makes the expected calls and then quotes their results. Without tools to call, it gives the listed answer."""
    cases = {case.question: case for case in suite.cases}

    def reply(request):
        question, round, later = _since_question(request)
        case = cases[question]
        if patterns := [case.calls, case.then, []][round]:
            return [call(p.tool, {name: _first_accepted(v) for name, v in p.arguments.items()}) for p in patterns]
        results = [message.content for message in later if message.role == "tool"]
        return " ; ".join(results or [part[0] for part in case.answer]) or "Gladly."

    return ScriptedModel(otherwise=reply)


def table_model(replies, name="scripted"):
    """For each question, the replies of its rounds."""

    def reply(request):
        question, round, _ = _since_question(request)
        return replies[question][round]

    return ScriptedModel(otherwise=reply, name=name)
