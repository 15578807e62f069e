// The text editor: CodeMirror, set up for Rollbook's files.

import { autocompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { toml } from "@codemirror/legacy-modes/mode/toml";
import { type Diagnostic, lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorState } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import type { Problem } from "../engine/protocol";
import { h } from "../parts/dom";
import { sentence } from "../parts/problems";
import { complete } from "./completion";

const COLOURS = HighlightStyle.define([
  { tag: tags.comment, color: "var(--soft)", fontStyle: "italic" },
  { tag: tags.string, color: "#1d5c3a" },
  { tag: tags.number, color: "#1f4f86" },
  { tag: tags.atom, color: "var(--accent)", fontWeight: "600" },
]);

export class Editor {
  readonly view = new EditorView();
  name: string | undefined;

  constructor(readonly typed: (name: string, text: string) => void) {}

  /** Shows a file. If it is on show already, its history and its cursor stay. */
  open(name: string, text: string): void {
    if (name === this.name) {
      if (text !== this.view.state.doc.toString()) {
        this.view.dispatch({ changes: { from: 0, to: this.view.state.doc.length, insert: text } });
      }
      return;
    }
    this.name = name;
    const extensions = [
      lineNumbers(),
      lintGutter(),
      history(),
      closeBrackets(),
      autocompletion({ override: [complete], icons: false }),
      keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap]),
      StreamLanguage.define(toml),
      syntaxHighlighting(COLOURS),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": name, tabindex: "0" }),
      EditorView.updateListener.of((update) => update.docChanged && this.typed(name, update.state.doc.toString())),
    ];
    this.view.setState(EditorState.create({ doc: text, extensions }));
  }

  /** Underlines the problems that have a place in this file. */
  mark(problems: Problem[]): void {
    const end = this.view.state.doc.length;
    const marks = problems.flatMap(({ places, is_warning, message, help }): Diagnostic[] => {
      const place = places.find((place) => place.file === this.name);
      if (!place) return [];
      const renderMessage = () => h("span", {}, sentence(message), help && [" ", sentence(help)]);
      const [from, to] = [Math.min(place.from, end), Math.min(place.to, end)];
      return [{ from, to, severity: is_warning ? "warning" : "error", message, renderMessage }];
    });
    this.view.dispatch(setDiagnostics(this.view.state, marks));
  }

  select(from: number, to: number): void {
    const end = this.view.state.doc.length;
    this.view.dispatch({ selection: { anchor: Math.min(from, end), head: Math.min(to, end) }, scrollIntoView: true });
    this.view.focus();
  }
}
