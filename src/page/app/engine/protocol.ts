// What can be asked of the library, and what it answers. The other side of this is `bridge/`.

/** The user's own files, by name. */
export type Files = Record<string, string>;

export interface Problem {
  is_warning: boolean;
  message: string;
  notes: string[];
  help: string | null;
  places: { file: string; line: number; from: number; to: number }[];
  report: string;
}

export interface Wishes {
  settings: [name: string, value: string][];
  conditions: string[];
}

export type Character = { path: string; text: string } | { procedure: string; seed: string };

export interface Change {
  wishes?: Partial<Wishes>;
  amounts?: [name: string, amount: string][];
  reroll?: string;
  house_rule?: string;
  note?: string;
  undo?: boolean;
}

export type Answer = { option: number } | { words: string } | { faces: string } | "done" | "roll_the_rest" | "finish";

export interface Asking {
  choices: boolean;
  dice: boolean;
  answers: Answer[];
}

export interface Play {
  character: Character;
  change?: Change;
  asking?: Asking;
}

export interface Question {
  prompt: string;
  options: [name: string, note: string][];
  default: number | null;
  may_stop: boolean;
  is_open: boolean;
  purse: string | null;
  picked: string[];
  news: string;
  started_over: string | null;
  dice: { count: number; faces: string } | null;
}

export interface Asked {
  question: Question;
  story: { news: string; prompt: string; answer: string }[];
}

export interface Line {
  words: string;
  value: string | null;
  place: string | null;
  is_house_rule: boolean;
  parts: Line[];
}

export interface Shown {
  path: string;
  text: string;
  html: string;
  heading: string | null;
  title: string | null;
  seed: string;
  /** Its procedure, and then its house rules. */
  rules: string[];
  /** The user's own files that those take. */
  files: string[];
  may_undo: boolean;
  rolls: Line[];
  changes: string[] | null;
  started_over: string | null;
  warnings: Problem[];
}

export interface About {
  name: string;
  label: string;
  rule: string;
  is_private: boolean;
  is_choice: boolean;
  rolls: boolean;
  may_set: boolean;
  may_add: boolean;
  texts: string[];
  gains: string | null;
}

export interface Working {
  about: About | null;
  line: Line | null;
  /** The nearest rolls that it is worked out from. */
  rolled: { name: string; label: string; line: Line }[];
  sources: { name: string; label: string; value: string | null; has_dice: boolean }[];
}

export interface Named {
  sort: "rolled" | "lookup" | "step" | "function";
  name: string;
  usage: string;
  description: string | null;
  file: string | null;
  changed_in: string[];
}

export interface Cell {
  words: string;
  typed: string | null;
  changed_in: string | null;
}

export interface Grid {
  name: string;
  description: string | null;
  place: string;
  header: string[];
  keys: number;
  rows: { cells: Cell[]; chance: string | null; is_banned: boolean }[];
}

export type Amendment = { cell: { row: number; column: number; typed: string } } | { row: string[] } | "withdraw";

export interface Bundled {
  files: { name: string; title: string | null; description: string | null }[];
  schema: string;
}

export interface Chart {
  svg: string;
  text: string;
  csv: string;
}

export interface OddsQuestion {
  procedure: string;
  of_base?: boolean;
  expression: string;
  wishes?: Wishes;
  by?: string;
  title: string;
}

export interface Diff {
  old: string;
  short: string;
  whole: string;
  moved: string[];
  could_count_more: boolean;
}

export interface Tested {
  examples: number;
  failed: number;
  problems: Problem[];
  snapshot: string;
  is_unchanged: boolean;
  changes: string | null;
}

export type Format = "text" | "markdown" | "html" | "jsonl" | "excel";
type Nothing = Record<string, never>;

/** Each call, with what it takes and what it gives. `bytes` has one character for each byte. */
export interface Calls {
  play: [Play, Asked | Shown];
  working: [{ character: Character; rolls: Line[]; step: string | null }, Working];
  steps: [{ procedure: string }, About[]];
  gains: [{ character: Character; within: string }, About[]];
  print: [{ procedure: string; seed: string; format: Format; count?: number; wishes?: Wishes }, string];
  bundled: [Nothing, Bundled];
  roles: [Nothing, { name: string; title: string | null; is_root: boolean; lacks_base: boolean }[]];
  open: [{ name: string; bytes: string }, { text: string; is_saved: boolean }];
  names: [{ procedure: string }, Named[]];
  grid: [{ procedure: string; table: string }, Grid];
  amend: [{ procedure: string; table: string; amendment: Amendment }, string];
  include: [{ text: string; name: string }, string];
  import: [{ name: string; bytes: string; roll: string | null }, { toml: string; problems: Problem[] }];
  check: [{ procedure: string }, Problem[]];
  odds: [OddsQuestion, Chart | null];
  diff: [{ old: string | null; new: string; wishes?: Wishes; is_exact?: boolean }, Diff | null];
  test: [{ procedure: string; snapshot: string | null }, Tested];
}

/** What the worker sends. Any progress comes first, and then one of the others. */
export type Told = { progress: number } | { reply: unknown } | { problems: Problem[] } | { crash: string };
