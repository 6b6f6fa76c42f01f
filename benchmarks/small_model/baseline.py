"""SmolLM2 as its makers prompt it, with free decoding."""

import json

from toolglass import Model
from toolglass.core.run import Setup
from toolglass.models.base import ChatModel

# From the model card of HuggingFaceTB/SmolLM2-1.7B-Instruct (Apache-2.0), trailing spaces included.
PROMPT = (
    "You are an expert in composing functions. You are given a question and a set of possible functions. \n"
    "Based on the question, you will need to make one or more function/tool calls to achieve the purpose. \n"
    "If none of the functions can be used, point it out and refuse to answer. \n"
    "If the given question lacks the parameters required by the function, also point it out.\n\n"
    "You have access to the following tools:\n<tools>{{ tools }}</tools>\n\n"
    "The output MUST strictly adhere to the following format, and NO other text MUST be included.\n"
    "The example format is as follows. Please make sure the parameter type is correct. "
    "If no function call is needed, please make the tool calls an empty list '[]'.\n"
    "<tool_call>[\n"
    '{"name": "func_name1", "arguments": {"argument1": "value1", "argument2": "value2"}},\n'
    "... (more tool calls as required)\n"
    "]</tool_call>"
)


class Baseline(Model):
    def setup(self, system, tools, tool_choice=None):
        offer = ChatModel.setup(self, "", tools)
        prompt = PROMPT.replace("{{ tools }}", json.dumps(offer.fields["tools"]))
        fields = super().setup("", []).fields
        del fields["messages"]  # their presence would mark the reply as guided text, which has no <tool_call>
        return Setup(self.endpoint.origin, "text", prompt, fields, offer.names)
