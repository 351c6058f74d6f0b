// Read-only source, with a column of figures in the margin for each metric.
import { standardKeymap } from '@codemirror/commands';
import { cpp } from '@codemirror/lang-cpp';
import { rust } from '@codemirror/lang-rust';
import { Compartment, EditorState } from '@codemirror/state';
import { EditorView, gutter, GutterMarker, highlightActiveLine, keymap, lineNumbers } from '@codemirror/view';
import type { BlockInfo } from '@codemirror/view';
import { useLayoutEffect } from 'preact/hooks';
import { heat } from '../components/figure';
import { exact, format, labelOf, unitOf } from '../core/format';
import { amend, firstPages, parseRoute } from '../core/route';
import { useEditor } from './setup';

export interface Margin {
  metric: string;
  values: Map<number, number>; // By line.
}

class Amount extends GutterMarker {
  constructor(
    readonly metric: string,
    readonly line: number,
    readonly value: number,
    readonly most: number,
  ) {
    super();
  }

  override eq(other: Amount) {
    return other.line === this.line && other.value === this.value && other.most === this.most;
  }

  override toDOM() {
    const unit = unitOf(this.metric);
    const element = document.createElement('div');
    Object.assign(element, {
      className: 'heat',
      textContent: format(this.value, unit),
      title: exact(this.value, unit),
    });
    Object.assign(element.dataset, { column: this.metric, line: this.line, value: this.value });
    element.style.setProperty('--heat', String(heat(this.value, this.most)));
    return element;
  }
}

const selectOnClick = {
  mousedown(view: EditorView, line: BlockInfo) {
    view.dispatch({ selection: { anchor: line.from }, userEvent: 'select' });
    return true;
  },
};

function marginGutter({ metric, values }: Margin) {
  const most = [...values.values()].reduce((a, b) => Math.max(a, b), 0);
  return gutter({
    class: 'margin',
    domEventHandlers: selectOnClick,
    lineMarker(view, block) {
      const line = view.state.doc.lineAt(block.from).number;
      const value = values.get(line);
      return value ? new Amount(metric, line, value, most) : null;
    },
  });
}

const cursorLine = ({ doc, selection }: EditorState) => doc.lineAt(selection.main.head).number;
const gutters = new Compartment();

interface SourceTextProps {
  file: string;
  text: string;
  margins: Margin[];
  line: number | null;
}

export function SourceText({ file, text, margins, line }: SourceTextProps) {
  const { holder, editor } = useEditor(text, 'Source', () => [
    gutters.of([]),
    lineNumbers({ domEventHandlers: selectOnClick }),
    file.endsWith('.rs') ? rust() : /\.pyw?$/.test(file) ? [] : cpp(),
    EditorState.readOnly.of(true),
    keymap.of(standardKeymap),
    highlightActiveLine(),
    EditorView.updateListener.of(({ transactions, state }) => {
      if (transactions.some((each) => each.isUserEvent('select')))
        amend({ ...firstPages(), line: cursorLine(state) });
    }),
  ]);
  useLayoutEffect(
    () => editor.dispatch({ effects: gutters.reconfigure(margins.map(marginGutter)) }),
    [editor, margins],
  );
  useLayoutEffect(() => {
    const { doc } = editor.state;
    // The URL follows the cursor at once, and `line` may lag behind both.
    const isLatest = Number(parseRoute(location.hash).params.get('line') ?? line) === line;
    if (!line || line > doc.lines || !isLatest || line === cursorLine(editor.state)) return;
    const anchor = doc.line(line).from;
    editor.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: 'center' }) });
  }, [editor, line]);

  return (
    <div class="source">
      <div class="margin-labels">
        {margins.map(({ metric }) => (
          <span key={metric}>{labelOf(metric)}</span>
        ))}
      </div>
      <div ref={holder} class="editor" />
    </div>
  );
}
