// The first screen: one character's sheet, and all that can be done with it.

import type { Asked, Change, Play, Shown } from "../engine/protocol";
import { button, type Child, fill, h, type Screen } from "../parts/dom";
import { closePanel } from "../parts/panel";
import { Alerts, problemList, sentence } from "../parts/problems";
import { drawSheet, offerSteps } from "../parts/sheet";
import { quick } from "../parts/task";
import { wishList } from "../parts/wishes";
import { files, isOwn, procedure, wishes } from "../state/campaign";
import * as characters from "../state/characters";
import { openGains } from "./gains";
import type { OnShow } from "./on-show";
import { questionView } from "./questions";
import { openShare } from "./share";
import { openBuild, openWishes } from "./starting";
import { newsList, openStep } from "./step";

const FEW_ANSWERS = 3;

let onShow: OnShow | undefined;
/** Counts the plays, so that one that has been overtaken draws nothing. */
let plays = 0;

const alerts = new Alerts();
const notes = h("div", { class: "notes", role: "status" });
const chips = h("div", { class: "row chips" });
const sheet = h("div", { class: "sheets" });
const questions = h("div", { class: "questions", hidden: true });

/** A button that needs a character on show. */
function action(label: string, act: (onShow: OnShow) => unknown): HTMLButtonElement {
  return button(label, () => alerts.try(() => onShow && act(onShow)));
}

const keepButton = action("Keep", ({ shown, rolls }) => {
  characters.keep(shown, rolls);
  return refresh();
});
const undoButton = action("Undo", async ({ shown, change }) => {
  closePanel();
  if (shown.may_undo) return change({ undo: true });
  characters.backToEarlierRoll();
  return refresh();
});
const actions = h(
  "div",
  { class: "row", hidden: true },
  keepButton,
  action("Add…", openGains),
  undoButton,
  action("Working", (onShow) => openStep(onShow, null)),
  action("Print", () => print()),
  action("Share…", openShare),
);
const rollAnother = () => {
  closePanel();
  characters.rollAnother();
  return refresh();
};
const toolbar = h(
  "div",
  { class: "toolbar" },
  h(
    "div",
    { class: "row" },
    button("Roll another", rollAnother, { class: "primary" }),
    button("Roll with…", () => alerts.try(() => openWishes(refresh))),
    button("Build one…", () => openBuild(refresh)),
  ),
  actions,
);
const finished = h("div", {}, toolbar, chips, notes);

function play(request: Play): Promise<Asked | Shown> {
  const isNew = "seed" in request.character;
  return quick.call("play", request, isNew ? files() : characters.filesFor(characters.shownKept()));
}

/** Offers the campaign's rules to a kept character that was made without them. */
function houseRuleOffer({ shown, change }: OnShow): Child {
  const name = procedure();
  const isForIt = isOwn(name) && files()[name]?.includes(shown.rules[0] ?? "");
  if (!isForIt || shown.files.includes(name) || !characters.shownKept()) return false;
  const apply = button("Apply them", () => alerts.try(() => change({ house_rule: name })), { class: "link" });
  return h("p", {}, `This character was made without the rules in ${name}. `, apply);
}

function draw(shown: Shown): void {
  const character = characters.shownKept();
  onShow = { shown, rolls: character?.rolls ?? shown.rolls, change, refresh };
  const own = onShow;
  questions.hidden = true;
  finished.hidden = sheet.hidden = actions.hidden = false;
  drawSheet(sheet, shown.html, shown.changes !== null);
  offerSteps(sheet, (step) => alerts.try(() => openStep(own, step)));
  keepButton.textContent = character ? "Kept ✓" : "Keep";
  keepButton.disabled = character !== undefined;
  undoButton.disabled = !shown.may_undo && (character !== undefined || !characters.hasEarlierRoll());
  const name = shown.heading ?? shown.title ?? "";
  document.title = name ? `${name} · Rollbook` : "Rollbook";
  const hint = sheet.querySelector("[data-step]")
    ? "Pick anything on the sheet to see its working or to change it."
    : "Working has every step, to see or to change.";
  fill(
    notes,
    h("span", { class: "unseen" }, name),
    shown.started_over && h("p", {}, sentence(shown.started_over), " It was started over."),
    shown.changes ? newsList(shown.changes) : h("p", { class: "hint" }, hint),
    problemList(shown.warnings),
    houseRuleOffer(onShow),
  );
}

/** Puts the next question, or keeps and draws what has come of the last. */
async function advance(request: Play): Promise<string[] | undefined> {
  const turn = ++plays;
  const reply = await play(request);
  if (turn !== plays) return undefined;
  if ("question" in reply) {
    const { character, change = {}, asking = { choices: true, dice: false, answers: [] } } = request;
    characters.interview.set({ character, change, asking });
    closePanel();
    finished.hidden = sheet.hidden = true;
    questions.hidden = false;
    const answer = (answers: typeof asking.answers) => advance({ ...request, asking: { ...asking, answers } });
    questionView(questions, reply, asking.answers, answer, cancel);
    return undefined;
  }
  const isNew = "seed" in request.character;
  const earlier = isNew ? [] : ((characters.shownKept() ?? onShow)?.rolls ?? []);
  characters.keep(reply, [...earlier, ...reply.rolls], isNew ? undefined : characters.shownId.get());
  const wasAsking = !questions.hidden;
  draw(reply);
  if (wasAsking) toolbar.querySelector("button")?.focus();
  return reply.changes ?? [];
}

async function cancel(): Promise<void> {
  const answers = characters.interview.get()?.asking.answers.length ?? 0;
  if (answers > FEW_ANSWERS && !confirm(`Give up these ${answers} answers?`)) return;
  characters.interview.set(undefined);
  await refresh();
  toolbar.querySelector("button")?.focus();
}

/** Each change waits for the last, since it starts from the text that that one leaves. */
let changing: Promise<unknown> = Promise.resolve();

function change(change: Change, asking?: { choices: boolean; dice: boolean }): Promise<string[] | undefined> {
  const done = changing.then(() => {
    const { path = "", text = "" } = characters.shownKept() ?? onShow?.shown ?? {};
    return advance({ character: { path, text }, change, asking: asking && { ...asking, answers: [] } });
  });
  changing = done.catch(() => {});
  return done;
}

async function refresh(): Promise<void> {
  const interview = characters.interview.get();
  if (interview) {
    if (await alerts.try(() => advance(interview))) return;
    // The rules have changed under its answers, or never allowed it.
    questions.hidden = false;
    finished.hidden = sheet.hidden = true;
    fill(questions, button("Give this up", cancel));
    return;
  }
  const turn = ++plays;
  fill(chips, wishList(wishes, refresh));
  const isDone = await alerts.try(async () => {
    const change = characters.shownKept() ? undefined : { wishes: wishes.get() };
    const reply = await play({ character: characters.shownCharacter(), change });
    if ("html" in reply && turn === plays) draw(reply);
  });
  if (isDone || turn !== plays) return;
  onShow = undefined;
  questions.hidden = sheet.hidden = actions.hidden = true;
  finished.hidden = false;
  fill(notes);
}

export const characterScreen: Screen = {
  element: h("div", { class: "character" }, finished, alerts.element, questions, sheet),
  show: refresh,
};
