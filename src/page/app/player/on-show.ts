// The character on show, as the panels around it need it.

import type { Asking, Change, Line, Shown } from "../engine/protocol";

export interface OnShow {
  shown: Shown;
  /** The dice that it was made with. */
  rolls: Line[];
  /** Changes the character and keeps it. Gives what is new on its sheet, or nothing if there are questions first. */
  change(change: Change, asking?: Omit<Asking, "answers">): Promise<string[] | undefined>;
  /** Draws the screen again from what is stored. */
  refresh(): Promise<unknown>;
}
