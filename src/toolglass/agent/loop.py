"""The ReAct loop: ask the model, run its calls, and repeat until it answers."""

import asyncio
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from toolglass.agent.batch import Batch, Workbench
from toolglass.agent.history import BYTES_PER_TOKEN, Window
from toolglass.agent.output import output_tool, read_output
from toolglass.agent.recorder import RoundListener
from toolglass.agent.repeats import Repeats
from toolglass.agent.thoughts import thought_for
from toolglass.core.errors import ModelError
from toolglass.core.events import Requested, Started
from toolglass.core.jsonio import encode
from toolglass.core.language import say, speaking
from toolglass.core.messages import AssistantMessage
from toolglass.core.run import Round, Run, StopReason
from toolglass.core.secrets import clean_text
from toolglass.core.steps import Answer, Input, Observation
from toolglass.models.assembly import DECLINED
from toolglass.models.base import ChatModel, Request
from toolglass.models.transcript import Transcript

_FILTERED = ("content_filter", "sensitive")
_PROMPT_SHARE = 0.8  # of the context window; the rest is for the reply
_REPEAT_WARNING = "You have repeated the same call and got the same result. Use that result or try something else."
_DEMAND_ANSWER = "No more tool calls are possible. Give your best answer from what you have, and say what is missing."
_ASK_AGAIN = "Your reply was empty. Answer the question."


@dataclass(frozen=True, slots=True)
class Plan:
    model: ChatModel
    max_rounds: int
    timeout: float | None
    tool_choice: str | None
    output: Any


class Loop:
    def __init__(self, plan: Plan, bench: Workbench) -> None:
        self._plan, self._bench, self._toolbox = plan, bench, bench.toolbox
        self.recorder, self.run = bench.recorder, bench.recorder.run
        self.failure: Exception | None = None
        question = max(index for index, message in enumerate(self.run.messages) if message.role == "user")
        self._window = Window(self.run.messages, question)
        self._output = output_tool(plan.output, bench.toolbox.free_name("final_answer")) if plan.output else None
        if self._output:
            bench.toolbox.add(self._output)
        self._repeats, self._transcript = Repeats(), Transcript()
        self._batch: Batch | None = None
        self._setup_key: object = None
        self._budget = 0
        self._announced = 0
        self._can_read_on = False

    async def play(self) -> Run:
        """Take the run to its end. Only cancellation is raised; any other cause of failure is left in `failure`."""
        run, deadline = self.run, asyncio.timeout(self._plan.timeout)
        with speaking(run.lang):
            try:
                self._begin()
                async with deadline:
                    run.stop_reason = await self._rounds()
            except asyncio.CancelledError:
                run.stop_reason = "cancelled"
                raise
            except Exception as error:
                self._fail(error, out_of_time=deadline.expired())
            finally:
                await self._finish()
        return run

    def _begin(self) -> None:
        run = self.run
        self.recorder.emit(Started(run.question, run.mode, run.model, run.lang, run.started_at))
        if not run.steps:
            self.recorder.add(Input(round=0, text=run.question))

    def _fail(self, error: Exception, *, out_of_time: bool) -> None:
        run = self.run
        if out_of_time:
            seconds = f"{self._plan.timeout:g}"
            run.stop_reason, run.error_kind = "cancelled", "timeout"
            run.error = say(f"The run timed out after {seconds} s.", f"运行超时（{seconds} 秒）。")
            return
        self.failure, run.stop_reason = error, "error"
        if isinstance(error, ModelError):
            error.run, run.error, run.error_kind = run, str(error), error.kind
        else:
            run.error, run.error_kind = clean_text(f"{type(error).__name__}: {error}"), "internal"

    async def _finish(self) -> None:
        try:
            if self._batch:
                await self._batch.close(say("The call was cancelled.", "调用已取消（cancelled）。"))
        finally:
            await self.recorder.finish()

    async def _rounds(self) -> StopReason:
        run, model = self.run, self._plan.model
        if run.pending and (stop := await self._act(self._resumed_batch())):
            return stop
        await model.ready(self.recorder)
        run.model = model.name
        note, choice = "", None if run.rounds else self._plan.tool_choice
        while len(run.rounds) < self._plan.max_rounds:
            try:
                reply, batch = await self._ask(note, choice)
            except ModelError as error:
                if error.kind != "repetition":
                    raise
                return await self._conclude("repeating")
            if batch.is_open:
                if stop := await self._act(batch):
                    return stop
                if self._repeats.is_hopeless:
                    return await self._conclude("repeating")
                note, choice = _REPEAT_WARNING if self._repeats.deserves_warning else "", None
            elif stop := self._take_answer(reply):
                return stop
            elif self._output:
                note, choice = f"Give the answer by calling {self._output.name}.", self._output.name
            elif run.mode == "plain" or note == _ASK_AGAIN or reply.finish_reason == DECLINED:
                return await self._conclude("answered")
            else:
                note, choice = _ASK_AGAIN, None
        return await self._conclude("max_rounds")

    async def _conclude(self, reason: StopReason) -> StopReason:
        """Ask once more, without tools, for the model's best answer."""
        if reason == "repeating":
            self._window.drop_repeats()
        reply, batch = await self._ask(_ASK_AGAIN if reason == "answered" else _DEMAND_ANSWER, None, last=True)
        stop = await self._act(batch) if batch.is_open else self._take_answer(reply)
        if stop is None and reason == "answered":
            raise ModelError(say("The model's replies were empty.", "模型的回复是空的。"), "no_answer")
        return stop if stop and (reason == "answered" or stop == "paused") else reason

    async def _ask(self, note: str, choice: str | None, *, last: bool = False) -> tuple[AssistantMessage, Batch]:
        run, recorder = self.run, self.recorder
        is_new = self._choose_setup(choice, last=last)
        setup, sent = run.setups[-1], self._window.slices(self._budget)
        round = Round(
            number=len(run.rounds) + 1, setup=len(run.setups) - 1, sent=sent, note=note, started=recorder.now()
        )
        run.rounds.append(round)
        recorder.emit(Requested(round, run.messages[self._announced :], setup if is_new else None))
        self._announced = len(run.messages)
        self._batch = batch = Batch(self._bench, round.number, may_start_early=not last)
        try:
            reply = await self._reply(round, RoundListener(recorder, round, batch.hear, batch.withdraw))
        finally:
            round.duration = recorder.now() - round.started
        if reply.usage:
            run.usage += reply.usage
        batch.accept(reply.tool_calls)
        if reply.tool_calls or reply.content.strip():  # servers refuse an empty message in a history
            round.reply = len(run.messages)
            run.messages.append(reply)
        if thought := thought_for(reply, round, run, self._toolbox):
            recorder.add(thought)
        batch.show()
        unwanted = last or run.mode == "plain"
        if reply.finish_reason in _FILTERED or (
            unwanted and any(call.name not in setup.names for call in reply.tool_calls)
        ):
            await batch.close(say("The call was not run.", "此调用没有执行。"))
        return reply, batch

    def _choose_setup(self, choice: str | None, *, last: bool) -> bool:
        toolbox, model, results = self._toolbox, self._plan.model, self._bench.results
        if results and not self._can_read_on:
            self._can_read_on = True
            toolbox.add(results.reader())
        key = toolbox.version, choice, last
        if key == self._setup_key:
            return False
        tools = toolbox.offered
        if last:
            tools, choice = ([self._output], self._output.name) if self._output else ([], None)
        setup = model.setup(toolbox.system, tools, choice)
        self.run.setups.append(setup)
        taken = (len(encode(setup.fields.get("tools"))) + len(setup.system.encode())) // BYTES_PER_TOKEN
        self._setup_key, self._budget = key, int(model.context_window * _PROMPT_SHARE) - taken
        return True

    async def _reply(self, round: Round, listener: RoundListener) -> AssistantMessage:
        messages, setup = self.run.messages, self.run.setups[round.setup]
        while True:
            sent = [message for start, end in round.sent for message in messages[start:end]]
            try:
                return await self._plan.model.reply(Request(setup, sent, round.note, self._transcript), listener)
            except ModelError as error:
                # Our token count is an estimate, and the window may be smaller than we were told.
                if error.kind != "context" or not self._window.trim(self._window.tokens / 2):
                    raise
                self._budget = min(self._budget, self._window.tokens * 3 // 2)
                round.sent = self._window.slices(self._budget)
                listener.retry(str(error), 0.0)

    def _resumed_batch(self) -> Batch:
        run = self.run
        requests, run.pending = run.pending, []
        del run.messages[-len(requests) :]
        sent = {message.tool_call_id: message.content for message in run.messages if message.role == "tool"}
        for step in run.steps:
            if isinstance(step, Observation) and not sent[step.call_id].endswith(step.text):
                self._bench.results.keep(step.call_id, step.text)
        self._batch = Batch(self._bench, len(run.rounds), may_start_early=False)
        self._batch.take_up(requests)
        return self._batch

    async def _act(self, batch: Batch) -> StopReason | None:
        if not await batch.run():
            batch.leave_pending()
            return "paused"
        done = [(call, call.outcome) for call in batch.calls if call.outcome]
        self._repeats.note((call.request.name, call.arguments, outcome.result.text) for call, outcome in done)
        # Read from the steps, since some of the reply's calls may have ended before a pause.
        steps = takewhile(lambda step: step.round == len(self.run.rounds), reversed(self.run.steps))
        results = [step for step in steps if isinstance(step, Observation)][::-1]
        if not all(step.ok and (tool := self._toolbox.get(step.tool)) and tool.return_direct for step in results):
            return None
        typed = [outcome for call, outcome in done if call.tool is self._output]
        if self._output and not typed:
            return None
        text = typed[0].result.text if typed else "\n\n".join(step.text for step in results)
        self.run.output = typed[0].value if typed else None
        self.run.messages.append(AssistantMessage(self._bench.results.for_model(results[0].call_id, text)))
        self._answer(text, self.recorder.now(), 0.0)
        return "answered"

    def _take_answer(self, reply: AssistantMessage) -> StopReason | None:
        """End on this reply's text, if it will do as the answer."""
        stop: StopReason = "answered"
        if reply.finish_reason == "length":
            stop = "length"
        elif reply.finish_reason in _FILTERED:
            stop = "filtered"
        elif not reply.content.strip():
            return None
        elif self._output:
            if not (values := read_output(self._output, reply.content)):
                return None
            self.run.output = values[0]
        if reply.content.strip():
            self._answer(reply.content, self.run.rounds[-1].started, self.run.rounds[-1].duration)
        return stop

    def _answer(self, text: str, started: float, duration: float) -> None:
        self.run.answer = text
        self.recorder.add(Answer(round=len(self.run.rounds), text=text, started=started, duration=duration))
