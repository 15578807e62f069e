// Fixing steps and setting conditions, as `--set` and `--where` do.

import type { About, Wishes } from "../engine/protocol";
import { files, procedure } from "../state/campaign";
import type { Slot } from "../state/store";
import { button, type Child, field, fill, form, h, suggestions, textInput } from "./dom";
import { Alerts } from "./problems";
import { quick } from "./task";

export function inWords({ settings, conditions }: Wishes): string[] {
  return [...settings.map(([name, value]) => `${name} = ${value}`), ...conditions];
}

/** Each wish, as a button that takes it away. */
export function wishList(slot: Slot<Wishes>, changed: () => unknown): Child {
  const { settings, conditions } = slot.get();
  const remove = (at: number) => {
    slot.set({
      settings: settings.filter((_, other) => other !== at),
      conditions: conditions.filter((_, other) => other + settings.length !== at),
    });
    changed();
  };
  return inWords(slot.get()).map((words, at) =>
    button(`${words} ×`, () => remove(at), { class: "chip", "aria-label": `Remove ${words}` }),
  );
}

/** `wish` is given the wishes with a new one among them, and may throw to refuse it. */
export async function wishForms(slot: Slot<Wishes>, wish: (wishes: Wishes) => unknown): Promise<Child> {
  const isOffered = (step: About) => step.may_set && !step.is_private;
  const steps = (await quick.call("steps", { procedure: procedure() }, files())).filter(isOffered);
  const alerts = new Alerts();
  const option = ({ name, label }: About) =>
    h(
      "option",
      { value: name },
      steps.filter((step) => step.label === label).length > 1 ? `${label} (${name})` : label,
    );
  const name = h("select", {}, steps.map(option));
  const value = textInput({ required: true });
  const list = h("span");
  const suggest = () => {
    value.value = "";
    fill(list, suggestions(value, steps[name.selectedIndex]?.texts ?? []));
  };
  name.addEventListener("change", suggest);
  suggest();
  const set = () => {
    const settings = slot.get().settings.filter(([known]) => known !== name.value);
    return wish({ ...slot.get(), settings: [...settings, [name.value, value.value]] });
  };
  const condition = textInput({ required: true, placeholder: "step >= 8" });
  const require = () => wish({ ...slot.get(), conditions: [...slot.get().conditions, condition.value] });
  return [
    steps.length > 0 &&
      form(
        () => alerts.try(set),
        { class: "row" },
        field("Step", name),
        field("Is to be", value),
        list,
        h("button", {}, "Fix"),
      ),
    form(() => alerts.try(require), { class: "row" }, field("Or only where", condition), h("button", {}, "Require")),
    alerts.element,
  ];
}
