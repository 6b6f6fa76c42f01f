from hypothesis import given, settings
from hypothesis import strategies as st

from toolglass import AssistantMessage, SystemMessage, ToolCall, ToolMessage, UserMessage
from toolglass.core.jsonio import encode
from toolglass.core.run import Setup
from toolglass.models.transcript import Transcript
from toolglass.models.wire import wire_messages

SETUPS = [Setup("here", "native", system, {}, {"a.b": "a_b"}) for system in ("Be brief.", "")]
CALL = AssistantMessage("", [ToolCall("c1", "a.b", {"city": "深圳"})])
MESSAGES = st.sampled_from(
    [UserMessage("问"), SystemMessage("Rule."), SystemMessage(""), CALL, ToolMessage("27", "c1")]
)
ROUNDS = st.tuples(
    st.sampled_from(SETUPS),
    st.lists(MESSAGES, max_size=3),
    st.sampled_from([0, 0, 0, 1]),
    st.sampled_from(["", "", "Go"]),
)


@settings(derandomize=True, max_examples=300)
@given(st.lists(ROUNDS, max_size=6))
def test_each_round_is_sent_as_if_it_were_encoded_afresh(rounds):
    transcript, messages = Transcript(), []
    for setup, added, trimmed, note in rounds:
        messages = [*messages[trimmed:], *added]
        assert transcript.encoded(wire_messages, setup, messages, note) == encode(wire_messages(setup, messages, note))


def test_a_message_is_shaped_once_however_many_rounds_send_it():
    shaped = []

    def shape(setup, messages, note):
        shaped.extend(messages)
        return wire_messages(setup, messages, note)

    transcript, messages = Transcript(), [UserMessage(str(number)) for number in range(5)]
    for count in range(1, 6):
        transcript.encoded(shape, SETUPS[0], messages[:count], "")
    assert shaped == messages
