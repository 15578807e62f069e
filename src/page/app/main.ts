// The frame of the page: its screens, and the way between them.

import { fill, go, h, type Screen } from "./parts/dom";
import { openLink } from "./parts/opening";
import { closePanel, panel } from "./parts/panel";
import { fillPicker, picker } from "./parts/picker";
import { quick } from "./parts/task";
import { characterScreen } from "./player/character";
import { keptAlerts, keptScreen } from "./player/kept";
import { changesScreen } from "./referee/changes";
import { filesScreen } from "./referee/files";
import { oddsScreen } from "./referee/odds";
import { tablesScreen } from "./referee/tables";
import { campaignEvents, ownFiles } from "./state/campaign";
import { kept } from "./state/characters";
import { edition } from "./state/edition";
import { LINK_MARK } from "./state/link";
import { storeEvents, storeTrouble } from "./state/store";

const FOR_PLAYERS = { Character: characterScreen, Kept: keptScreen };
const FOR_REFEREES = { Tables: tablesScreen, Editor: filesScreen, Odds: oddsScreen, Changes: changesScreen };
const TROUBLES = {
  full: "This browser's store is full, so your latest changes are not saved. Download what you need, or remove some kept characters.",
  blocked:
    "This browser does not let the page save anything, so all will be lost when you leave. Download what you need.",
};

const screens = Object.entries<Screen>(edition.campaign ? FOR_PLAYERS : { ...FOR_PLAYERS, ...FOR_REFEREES }).map(
  ([name, screen]) => ({ ...screen, name, link: h("a", { href: `#${name.toLowerCase()}` }, name) }),
);
const main = h("main");
const trouble = h("div", { role: "alert", class: "trouble" });

async function route(): Promise<void> {
  if (location.hash.startsWith(LINK_MARK)) {
    const link = location.hash;
    // Otherwise each reload would open it again.
    history.replaceState(null, "", "#character");
    if (!(await keptAlerts.try(() => openLink(link)))) go("kept");
    return;
  }
  const current = screens.find(({ link }) => link.hash === location.hash) ?? screens[0];
  for (const { link } of screens) link.ariaCurrent = link === current?.link ? "page" : null;
  closePanel();
  if (current && main.firstChild !== current.element) {
    fill(main, current.element);
    document.title = `${current.name} · Rollbook`;
    scrollTo(0, 0);
  }
  await current?.show();
}

function tellTrouble(): void {
  const kind = storeTrouble();
  fill(trouble, kind && h("p", {}, TROUBLES[kind]));
}

addEventListener("hashchange", route);
addEventListener("beforeunload", (event) => {
  if (kept.hasUnsaved() || ownFiles.hasUnsaved()) event.preventDefault();
});
campaignEvents.addEventListener("procedure", route);
storeEvents.addEventListener("trouble", tellTrouble);
// What another tab has changed is drawn when the user comes back to this one.
let isStale = false;
storeEvents.addEventListener("change", () => {
  isStale = true;
});
addEventListener("focus", () => {
  if (isStale) route().then(fillPicker);
  isStale = false;
});

document.getElementById("waiting")?.remove();
quick.element.classList.add("floating");
document.body.prepend(
  h(
    "header",
    { class: "masthead" },
    h("strong", {}, "Rollbook"),
    picker,
    h(
      "nav",
      {},
      screens.map(({ link }) => link),
    ),
  ),
  trouble,
  main,
  panel,
  quick.element,
);
tellTrouble();
route().then(fillPicker);
