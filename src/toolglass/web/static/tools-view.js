// Each tool as the model sees it: switch it off, reword it, or run it by hand.

import { post } from "./api.js";
import { button, disclosure, field, fill, h, problem } from "./dom.js";
import { pretty } from "./json.js";
import { say } from "./language.js";
import { schemaFields } from "./schema-form.js";
import { stepCard, tag } from "./steps.js";
import { descriptions, toolsOff } from "./stored.js";

/** @param {ToolInfo} tool */
function tryForm({ name, schema }) {
  const fields = schemaFields(schema.function.parameters);
  const result = h("div", { class: "steps", role: "status" });
  const form = h(
    "form",
    { class: "try" },
    fields.elements,
    h("button", { class: "primary" }, say("Run this tool", "运行此工具")),
    result,
  );
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    fill(result, h("p", { class: "note working" }, say("Running", "运行中")));
    try {
      fill(result, stepCard((await post("tools/call", { name, arguments: fields.values() })).observation));
    } catch (error) {
      fill(result, problem(error));
    }
  });
  return form;
}

/** @param {ToolInfo} tool */
function toolCard(tool) {
  const { name, label, schema } = tool;
  const original = schema.function.description;
  const on = h("input", { type: "checkbox", checked: !toolsOff.get().includes(name) });
  on.addEventListener("change", () =>
    toolsOff.set([...toolsOff.get().filter((other) => other !== name), ...(on.checked ? [] : [name])]),
  );

  const wording = h(
    "textarea",
    { rows: 2, maxlength: 2000, oninput: remember },
    Object.hasOwn(descriptions.get(), name) ? descriptions.get()[name] : original,
  );
  const restore = button(
    say("Restore the description", "恢复原描述"),
    () => {
      wording.value = original;
      remember();
      wording.focus();
    },
    "small",
  );
  const description = () => (wording.value.trim() ? wording.value : original);
  restore.hidden = description() === original;

  function remember() {
    const others = Object.entries(descriptions.get()).filter(([other]) => other !== name);
    restore.hidden = description() === original;
    descriptions.set(Object.fromEntries(restore.hidden ? others : [...others, [name, description()]]));
  }

  const definition = () =>
    h("div", { class: "code" }, pretty({ ...schema, function: { ...schema.function, description: description() } }));
  const title = h(
    "h2",
    {},
    label,
    " ",
    label !== name && h("code", {}, name),
    tool.needs_approval && tag(say("needs approval", "需要批准"), "bad"),
  );
  return h(
    "section",
    { class: "panel tool-card", "data-tool": name },
    h("div", { class: "row spread" }, title, h("label", { class: "check" }, on, say("On", "启用"))),
    field(say("Description", "描述"), wording),
    restore,
    disclosure(say("Definition, as the model sees it", "模型看到的定义"), definition),
    disclosure(say("Run it yourself", "亲手运行"), () => tryForm(tool)),
  );
}

/** @param {SkillInfo} skill */
function skillCard({ name, description, kits }) {
  return h(
    "section",
    { class: "panel" },
    h("h3", {}, name),
    h("p", {}, description),
    h(
      "p",
      { class: "row" },
      kits.map((kit) => tag(kit, "tool")),
    ),
  );
}

/** @param {Shelf} shelf */
export function toolsView({ tools, skills }) {
  return [
    h("h1", {}, say("Tools", "工具")),
    h(
      "p",
      { class: "lead" },
      say(
        "The model sees only names, descriptions and parameters. Reword one or switch it off, then ask again. Changes stay in this browser.",
        "模型只看得到名称、描述和参数。改写描述或关闭工具，再问一次试试。修改只在本浏览器生效。",
      ),
    ),
    h("div", { class: "cards" }, tools.map(toolCard)),
    skills.length > 0 && [
      h("h2", {}, say("Skills", "技能")),
      h(
        "p",
        { class: "lead" },
        say(
          "The model sees only these descriptions, until it activates a skill and gets its instructions and tools.",
          "模型起初只看到这些描述；激活技能后，才会得到其中的说明和工具。",
        ),
      ),
      h("div", { class: "cards" }, skills.map(skillCard)),
    ],
  ];
}
