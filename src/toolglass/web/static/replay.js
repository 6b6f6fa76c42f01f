// Playing a saved question again, with no model and no network.

import { button, fill, h } from "./dom.js";
import { say } from "./language.js";
import { eventsOf } from "./side.js";

/**
 * @param {import("./turn.js").Turn} turn
 * @param {boolean} stepwise Otherwise at the run's own pace.
 * @returns {() => void} Skips to the end.
 */
export function replay(turn, stepwise) {
  const script = [...turn.endings.values()].flatMap((ending) => {
    let latest = 0;
    const timed = [...eventsOf(ending.run), { at: ending.run.duration, event: ending }];
    return timed.map(({ at, event }) => ({ at: (latest = Math.max(latest, at)), event, mode: ending.run.mode }));
  });
  script.sort((one, other) => one.at - other.at);
  let played = 0;
  let timer = 0;

  function playOne() {
    const { mode, event } = script[played++];
    turn.draw(mode, event);
    if (played < script.length) return event;
    clearTimeout(timer);
    turn.pairs.hidden = false;
    fill(
      controls,
      button(say("Again", "再放一遍"), () => turn.replay(stepwise)),
    );
    controls.querySelector("button")?.focus({ preventScroll: true });
    return event;
  }

  function playStep() {
    while (played < script.length && playOne().type !== "step");
    while (script[played]?.event.type === "finished") playOne();
  }

  function playInTime() {
    const now = script[played].at;
    playOne();
    if (played < script.length) timer = setTimeout(playInTime, (script[played].at - now) * 1000);
  }

  function skip() {
    while (played < script.length) playOne();
  }

  const controls = h(
    "span",
    { class: "row" },
    stepwise && button(say("Next step", "下一步"), playStep, "primary"),
    button(say("Skip to the end", "跳到结尾"), skip),
  );
  const label = say(
    "Replay of a saved run. No model or tool is running.",
    "回放：这是已保存的记录，没有模型或工具在运行。",
  );
  fill(turn.banner, h("div", { class: "replaying" }, h("strong", {}, label), controls));
  turn.pairs.hidden = true;
  for (const side of turn.sides.values()) side.clear();
  controls.querySelector("button")?.focus();
  (stepwise ? playStep : playInTime)();
  return skip;
}
