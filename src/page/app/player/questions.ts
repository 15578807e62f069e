// One question at a time, with the story so far.

import type { Answer, Asked, Question } from "../engine/protocol";
import { button, type Child, field, fill, form, fromLibrary, h, textInput } from "../parts/dom";
import { Alerts, sentence } from "../parts/problems";

/** A longer list of options gets a box to search it. */
const FEW_OPTIONS = 16;

function news(markup: string): Child {
  const parts = [...fromLibrary(markup).children];
  return parts.length > 0 && h("div", { class: "told" }, parts);
}

function choices(question: Question, give: (answer: Answer) => void): Child {
  const option = ([name, note]: [string, string], at: number) => {
    const isDefault = at === question.default;
    const words = [note, isDefault && "Rollbook's pick"].filter(Boolean).join(" · ");
    const caption = [h("strong", {}, name), words && h("small", {}, words)];
    return button(caption, () => give({ option: at }), { class: isDefault && "default" });
  };
  const options = question.options.map(option);
  const search = h("input", { type: "search", "aria-label": "Search the options", placeholder: "Search" });
  search.addEventListener("input", () => {
    for (const option of options)
      option.hidden = !option.textContent?.toLowerCase().includes(search.value.toLowerCase());
  });
  const words = textInput({ required: true, autocapitalize: "words" });
  const stop = () => button("No more", () => give("done"), { class: question.default === null && "primary" });
  return [
    h("div", { class: "row" }, options.length > FEW_OPTIONS && search, question.may_stop && stop()),
    question.is_open &&
      form(
        () => give({ words: words.value }),
        { class: "row" },
        field("Your own words", words),
        h("button", {}, "Use these"),
      ),
    h("div", { class: "options", role: "group", "aria-labelledby": "prompt" }, options),
  ];
}

function dice({ count, faces }: { count: number; faces: string }, give: (answer: Answer) => void): Child {
  const typed = textInput({ required: true, class: "faces" });
  const caption =
    count === 1 ? `What the die shows (${faces})` : `What the ${count} dice show (${faces}), with spaces between`;
  return [
    form(
      () => give({ faces: typed.value }),
      { class: "row" },
      field(caption, typed),
      h("button", { class: "primary" }, "Next"),
    ),
    h(
      "div",
      { class: "row" },
      button("Roll this for me", () => give("done")),
      button("Roll all the rest for me", () => give("roll_the_rest")),
    ),
  ];
}

/** `answer` is given all the answers that are to stand. */
export function questionView(
  place: HTMLElement,
  { question, story }: Asked,
  answers: Answer[],
  answer: (answers: Answer[]) => Promise<unknown>,
  cancel: () => unknown,
): void {
  const alerts = new Alerts();
  const goOn = (standing: Answer[]) => alerts.try(() => answer(standing));
  const give = (next: Answer) => goOn([...answers, next]);
  const prompt = h("h1", { id: "prompt", tabindex: -1 }, question.prompt);
  const told = story.map((past, at) => [
    news(past.news),
    button([h("span", {}, past.prompt), h("strong", {}, past.answer)], () => goOn(answers.slice(0, at)), {
      class: "past",
    }),
  ]);
  fill(
    place,
    h(
      "div",
      { class: "toolbar" },
      h(
        "div",
        { class: "row" },
        button("Back", () => goOn(answers.slice(0, -1)), { disabled: answers.length === 0 }),
        button("Leave the rest to Rollbook", () => give("finish")),
      ),
      button("Cancel", cancel),
    ),
    h(
      "div",
      { class: "paper" },
      question.started_over && h("p", { class: "notice" }, sentence(question.started_over), " Starting over."),
      news(question.news),
      h("header", {}, prompt, question.purse && h("p", {}, `${question.purse} left to spend`)),
      question.picked.length > 0 && h("p", {}, `So far: ${question.picked.join(", ")}`),
      alerts.element,
      question.dice ? dice(question.dice, give) : choices(question, give),
    ),
    story.length > 0 &&
      h(
        "div",
        { class: "paper story" },
        h("h2", {}, "So far"),
        h("p", { class: "hint" }, "Pick an answer to go back to it."),
        told,
      ),
  );
  scrollTo(0, 0);
  (place.querySelector<HTMLElement>(".faces") ?? prompt).focus({ preventScroll: true });
}
