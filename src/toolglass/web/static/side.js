// One side of a question. Live runs, saved runs, replays and exports are all drawn here, from events.

import { answerBody } from "./answer.js";
import { approvalControl } from "./approval.js";
import { disclosure, fill, h, problem } from "./dom.js";
import { count, say, seconds } from "./language.js";
import { roundView, timeline } from "./mechanism.js";
import { card, pointAt, stepCard } from "./steps.js";

/** @returns {Record<string, string>} */
export const endings = () => ({
  max_rounds: say("Stopped at the limit of rounds", "已达到轮数上限"),
  repeating: say("Stopped: the model kept repeating a call", "模型反复进行相同的调用，已停止"),
  length: say("Cut off at the length limit", "达到长度上限，被截断"),
  filtered: say("Stopped by the provider's content filter", "被服务商的内容过滤拦截"),
  paused: say("Paused for approval", "已暂停，等待批准"),
  cancelled: say("Stopped", "已停止"),
  interrupted: say("Interrupted", "已中断"),
  error: say("Failed", "失败"),
});

/**
 * A saved run as the events that would have drawn it, each with its time.
 * @param {Run} run
 * @returns {{at: number, event: SideEvent}[]}
 */
export function eventsOf(run) {
  /** @type {{at: number, event: SideEvent}[]} */
  const timed = [];
  let opened = 0;
  const openUpTo = (/** @type {number} */ number) => {
    for (; opened < Math.min(number, run.rounds.length); opened++) {
      const round = run.rounds[opened];
      timed.push({ at: round.started, event: { type: "request", round } });
      for (const { at, reason } of round.retries) timed.push({ at, event: { type: "reset", reason } });
    }
  };
  for (const step of run.steps) {
    openUpTo(step.round);
    timed.push({ at: step.started + step.duration, event: { type: "step", step } });
  }
  openUpTo(run.rounds.length);
  return timed;
}

export class Side {
  /**
   * @param {Mode} mode
   * @param {Backend} backend
   */
  constructor(mode, backend) {
    this.mode = mode;
    this.backend = backend;
    this.summary = h("p", { class: "summary" });
    this.body = h("div", { class: "steps" });
    this.status = h("div", { class: "status", role: "status" });
    this.ending = h("div", { class: "ending" });
    this.round = this.body;
    /** @type {Map<string, HTMLElement>} */
    this.calls = new Map();
    /** @type {Map<string, HTMLElement>} */
    this.drafts = new Map();
    this.rounds = this.steps = 0;
    const [title, subtitle] =
      mode === "plain"
        ? [say("Bare model", "纯模型"), say("no tools", "没有工具")]
        : ["ReAct", say("the same model, with tools", "同一个模型，加上工具")];
    const head = h("div", { class: "side-head" }, h("h3", {}, title, " ", h("small", {}, subtitle)), this.summary);
    this.element = h("div", { class: `side ${mode}` }, head, this.body, this.status, this.ending);
    this.summarize();
  }

  clear() {
    for (const part of [this.body, this.status, this.ending]) fill(part);
    this.calls.clear();
    this.drafts.clear();
    this.round = this.body;
    this.rounds = this.steps = 0;
    this.summarize();
  }

  /** @param {string[]} more */
  summarize(...more) {
    const facts = [count(this.calls.size, "tool call", "次工具调用"), count(this.rounds, "round", "轮推理"), ...more];
    fill(this.summary, facts.filter(Boolean).join(" · "));
  }

  /** @param {SideEvent} event */
  apply(event) {
    switch (event.type) {
      case "loading":
        return this.wait(event.text || say("Waiting for the model", "等待模型回复"), event.done, event.total);
      case "request":
        return this.beginRound(event.round.number);
      case "text":
      case "reasoning":
        return this.write(event.type, event.text);
      case "reset":
        this.dropDrafts();
        return this.round.append(h("p", { class: "note retry" }, say("Retried: ", "已重试："), event.reason));
      case "step":
        return this.addStep(event.step);
      case "result":
        return this.setOutcome(event.observation.call_id, stepCard(event.observation));
      case "progress":
        return this.setOutcome(event.call_id, h("p", { class: "note working" }, event.text));
      case "approval":
        return this.askAbout(event.call, event.required);
      case "decision":
        this.calls.get(event.action.call_id)?.firstElementChild?.replaceWith(stepCard(event.action));
        return this.setOutcome(event.action.call_id, working());
      case "finished":
        return this.finish(event.run, event.tree);
    }
  }

  /** @param {string} text */
  wait(text, done = 0, total = 0) {
    fill(
      this.status,
      text && h("p", { class: "note working" }, text),
      total > 1e6 && h("progress", { value: done, max: total, "aria-label": text }),
    );
  }

  /** @param {number} number */
  beginRound(number) {
    this.dropDrafts();
    this.rounds = number;
    const name =
      this.mode === "plain"
        ? say("One request, no loop", "一次请求，没有循环")
        : say(`Round ${number}`, `第 ${number} 轮`);
    const wire = async () => roundView(await this.backend.wire(this.mode), number);
    const note =
      this.mode === "plain" &&
      number === 1 &&
      say("The model can only write. It cannot calculate or look anything up.", "模型只能写字，不能计算，也不能查询。");
    this.round = h(
      "div",
      { class: "round" },
      h("h4", {}, name),
      disclosure(say("Request and reply", "请求与回复"), wire, "wire"),
      note && h("p", { class: "no-loop" }, note),
    );
    this.body.append(this.round);
    this.wait(say("Waiting for the model", "等待模型回复"));
    this.summarize();
  }

  /**
   * Whether text is a Thought or the Answer is known only once the reply ends.
   * @param {string} kind
   * @param {string} text
   */
  write(kind, text) {
    let draft = this.drafts.get(kind);
    if (!draft) {
      const heading = kind === "text" ? say("Writing…", "正在书写…") : say("Thinking…", "正在思考…");
      this.drafts.set(kind, (draft = card("draft", heading, null, h("div", { class: "text" }))));
      this.round.append(draft);
      this.wait("");
    }
    draft.querySelector(".text")?.append(text);
  }

  dropDrafts() {
    for (const draft of this.drafts.values()) draft.remove();
    this.drafts.clear();
  }

  /** @param {Step} step */
  addStep(step) {
    this.steps++;
    this.dropDrafts();
    this.wait("");
    if (step.kind === "observation") return this.setOutcome(step.call_id, stepCard(step));
    if (step.kind !== "action") return this.round.append(stepCard(step));
    const call = h("div", { class: "call" }, stepCard(step), working());
    this.calls.set(step.call_id, call);
    this.round.append(call);
    this.summarize();
  }

  /**
   * @param {string} callId
   * @param {HTMLElement} outcome
   */
  setOutcome(callId, outcome) {
    const old = this.calls.get(callId)?.lastElementChild;
    if (!old || old.matches(".observation")) return;
    const hadFocus = old.contains(document.activeElement);
    old.replaceWith(outcome);
    if (hadFocus) /** @type {HTMLElement | null} */ (outcome.previousElementSibling)?.focus({ preventScroll: true });
  }

  /**
   * @param {ToolCall} call
   * @param {boolean} required
   */
  askAbout(call, required) {
    const { decide, mayApprove } = this.backend;
    if (!decide || (required && !mayApprove)) {
      return this.setOutcome(
        call.id,
        h("p", { class: "note working" }, say("Waiting for the teacher's approval", "等待老师批准")),
      );
    }
    const heading = required
      ? say("This call needs your approval", "此调用需要你的批准")
      : say("Paused before this call", "已在此调用前暂停");
    const control = approvalControl(call, heading, decide);
    this.setOutcome(call.id, control);
    control.focus(); // the group and not its button, so that a stray Enter approves nothing
  }

  /**
   * @param {Run} run
   * @param {Tree} tree
   */
  finish(run, tree) {
    if (this.steps !== run.steps.length || this.rounds !== run.rounds.length) {
      this.clear();
      for (const { event } of eventsOf(run)) this.apply(event);
    }
    this.dropDrafts();
    this.wait("");
    for (const left of this.body.querySelectorAll(".call > :is(.working, .approval)")) left.remove();
    const answer = this.body.querySelector(".answer .step-body");
    if (answer)
      fill(
        answer,
        answerBody(tree, run.provenance, (figure) => this.showSource(figure)),
      );
    const tokens = run.usage.total_tokens;
    this.summarize(seconds(run.duration), tokens ? `${tokens} tokens` : "");
    const ending = endings()[run.stop_reason];
    const told = run.error ? problem(run.error) : ending && h("p", { class: "stopped" }, ending);
    fill(this.ending, told, run.rounds.length > 0 && disclosure(say("Timeline", "时间线"), () => timeline(run)));
    fill(this.status, h("span", { class: "unseen" }, ending ?? say("Answered", "已回答")));
  }

  /** @param {Figure} figure */
  showSource({ source, evidence }) {
    const selector = source === "question" ? ".step.input" : `.step[data-call="${CSS.escape(source ?? "")}"]`;
    // The source may lie in an earlier turn.
    const found = /** @type {HTMLElement[]} */ ([
      ...this.body.querySelectorAll(selector),
      ...document.querySelectorAll(`.side.${this.mode} ${selector}`),
    ]);
    const best = found.find((element) => element.textContent?.includes(evidence)) ?? found[0];
    if (best) pointAt(best, evidence);
  }
}

const working = () => h("p", { class: "note working" }, say("Waiting for the result", "等待结果"));
